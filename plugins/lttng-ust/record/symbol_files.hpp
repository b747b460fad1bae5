#pragma once

#include <functional>
#include <map>
#include <memory>
#include <tuple>

#include <absl/container/node_hash_map.h>

#include "drain/journal.hpp"
#include "drain/sites.hpp"
#include "io/descriptor.hpp"

namespace babelcall::record {

/// The files of all that the recorded programs have called. Each function's name goes into the
/// recording as it is first called, so that it outlives its file.
class SymbolFiles {
public:
    struct File {
        std::unique_ptr<symbols::Binary> binary;
        /// By offset, with the numbers of their notes.
        absl::node_hash_map<std::uint64_t, std::pair<symbols::Function, std::uint64_t>> functions;
        /// By the place of a hook's call.
        absl::node_hash_map<std::uint64_t, std::optional<symbols::Signature>> signatures;
    };

    /// `show_progress` is called now and then while a large file is being read.
    SymbolFiles(Journal& journal, std::function<void()> show_progress)
        : journal_{journal}, show_progress_{std::move(show_progress)}
    {}

    /// Null unless `path` has the very build that is loaded. `root` is that of its process.
    File* open(const LoadedObject& object, const std::string& path, const std::string& root);
    Symbols::Saved save_function(File& file, std::uint64_t offset);
    /// Without a name, it stands for its line.
    Symbols::Saved save_named(symbols::Function function);

private:
    Journal& journal_;
    std::function<void()> show_progress_;
    /// By build id, device, inode and time of change.
    std::map<std::tuple<std::string, dev_t, ino_t, std::int64_t>, File> files_;
    /// By name, file and line, with the numbers of their notes.
    std::map<std::tuple<std::string, std::string, std::uint32_t>,
             std::pair<symbols::Function, std::uint64_t>>
        named_;
};

/// Finds one program's objects among them.
class ProgramSymbols final : public Symbols {
public:
    ProgramSymbols(SymbolFiles& files, pid_t pid, io::Descriptor program)
        : files_{files}, pid_{pid}, program_{std::move(program)}
    {}

    Saved save_function(const LoadedObject& object, std::uint64_t offset) override;
    Saved save_named(symbols::Function function) override
    {
        return files_.save_named(std::move(function));
    }
    std::optional<std::string> variable_at(const LoadedObject& object,
                                           std::uint64_t offset) override;
    const symbols::Signature* signature_at(const LoadedObject& object, std::uint64_t offset,
                                           std::uint64_t place) override;
    std::uint64_t save_call_line(const LoadedObject& object, std::uint64_t offset,
                                 bool is_inlined) override;
    std::optional<unsigned> inlining_at(const LoadedObject& object, std::uint64_t offset) override;

private:
    SymbolFiles::File* file_of(const LoadedObject& object);

    SymbolFiles& files_;
    pid_t pid_;
    io::Descriptor program_;
    absl::node_hash_map<const LoadedObject*, SymbolFiles::File*> found_;
};

} // namespace babelcall::record
