#pragma once

#include <filesystem>
#include <optional>

#include "symbols/debug_units.hpp"
#include "symbols/mapping.hpp"
#include "symbols/module.hpp"
#include "symbols/signature.hpp"

namespace babelcall::symbols {

class Binary;

struct Function {
    std::string name;
    /// The source file or, without debug information, the binary.
    std::string file;
    /// 0 if unknown.
    std::uint32_t line = 0;
    /// Where it was found, if in a binary.
    const Binary* binary = nullptr;
    std::uint64_t offset = 0;
    /// What `name` was demangled from; empty if nothing was.
    std::string symbol;
};

/// The files here that describe what a traced process had mapped: the very same build, and its
/// separate debug file.
class Binary {
public:
    enum class State { Found, Missing, Rebuilt };

    /// `sysroot` stands for the traced machine's root directory. `file`, if given, is read in place
    /// of the mapping's own path.
    Binary(const Mapping& mapping, const std::filesystem::path& sysroot,
           const std::filesystem::path& file = {});

    State state() const { return state_; }
    /// Where it was looked for.
    const std::filesystem::path& path() const { return path_; }
    /// The function that starts this far into the mapping, or whose first instruction ends there.
    std::optional<Function> function_at(std::uint64_t offset) const;
    /// The offset of the function whose code is at this one.
    std::optional<std::uint64_t> start_of_function(std::uint64_t offset) const;
    /// Where that function has its values as it calls a hook that returns to `place`. That is
    /// `offset` itself if the hook comes first. Empty if DWARF does not say.
    std::optional<Signature> signature_at(std::uint64_t offset, std::uint64_t place) const;
    /// As in `table+0x28`: the variable that holds the byte this far into the mapping.
    std::optional<std::string> variable_at(std::uint64_t offset) const;
    /// See DebugUnits. Empty without debug information.
    std::optional<bool> inlines_recursion(std::uint64_t offset) const;
    /// How many inlined calls enclose the instruction this far into the mapping. Empty without
    /// debug information.
    std::optional<unsigned> inlining_at(std::uint64_t offset) const;
    /// The line that the instruction this far into the mapping belongs to.
    std::optional<SourceLine> line_at(std::uint64_t offset) const;
    /// Where the innermost inlined call that encloses that instruction was made.
    std::optional<SourceLine> inlined_call_at(std::uint64_t offset) const;

private:
    std::filesystem::path path_;
    std::string traced_path_;
    State state_ = State::Missing;
    std::unique_ptr<Module> module_;
    /// The symbol value of the mapping's first byte.
    std::uint64_t first_value_ = 0;
    Module::Symbols symbols_;
    /// Read when the first is asked for.
    mutable std::optional<Module::Symbols> variables_;
    DebugUnits units_{nullptr};
};

} // namespace babelcall::symbols
