#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <absl/container/btree_map.h>
#include <absl/container/inlined_vector.h>

struct Dwarf;
struct Dwarf_CFI_s;
struct Dwfl;
struct Dwfl_Module;
struct Elf;

namespace babelcall::symbols {

/// A program or a library as libdwfl sees it: with its separate debug file, or its MiniDebugInfo.
/// Addresses are those of the file, and views last as long as the module does.
class Module {
public:
    struct Symbol {
        std::string_view name;
        /// The source file's base name, which only a local symbol has.
        std::string_view file;
        std::uint64_t size;
    };
    /// An address has several if they are aliases, or if the linker has folded their functions.
    using Symbols = absl::btree_map<std::uint64_t, absl::InlinedVector<Symbol, 1>>;

    /// Where the loaded segments lie.
    struct Extent {
        std::uint64_t start = 0;
        std::uint64_t size = 0;
    };

    /// Null unless `file` is a regular ELF file that can be read. Its debug file is looked for as
    /// GDB would on a machine whose root is `sysroot`, and that has the file at `traced_path`.
    static std::unique_ptr<Module> open(const std::filesystem::path& file,
                                        const std::filesystem::path& sysroot = "/",
                                        const std::filesystem::path& traced_path = {});
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module();

    /// In hexadecimal; empty if it has none.
    std::string build_id() const;
    Extent extent() const;
    Symbols functions() const;
    Symbols variables() const;
    /// Whether it has, or uses, a symbol of this name, in any version.
    bool has_symbol(std::string_view name) const;
    Elf* elf() const { return elf_; }
    /// Null without debug information.
    Dwarf* dwarf() const;
    /// What an unwinder reads. Null if it has none.
    Dwarf_CFI_s* call_frames() const;

private:
    struct Search;

    Module() = default;

    std::unique_ptr<Search> search_;
    Dwfl* session_ = nullptr;
    Dwfl_Module* module_ = nullptr;
    Elf* elf_ = nullptr;
};

} // namespace babelcall::symbols
