#include "symbol_files.hpp"

#include <future>

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/time.hpp"

namespace babelcall::record {

SymbolFiles::File* SymbolFiles::open(const LoadedObject& object, const std::string& path,
                                     const std::string& root)
{
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) {
        return nullptr;
    }
    const std::int64_t changed_at =
        status.st_ctim.tv_sec * base::ns_per_second + status.st_ctim.tv_nsec;
    // Without a build id, only a file that has not changed since it was loaded is known to be it.
    // A program's own file was opened by that program.
    const bool is_programs_own = path.starts_with("/proc/self/fd/");
    if (object.mapping.build_id.empty() && changed_at > object.seen_at && !is_programs_own) {
        return nullptr;
    }
    File& file = files_[{object.mapping.build_id, status.st_dev, status.st_ino, changed_at}];
    if (!file.binary) {
        // Programs that wait for room would give up on a recorder that is silent for a second.
        auto reading = std::async(std::launch::async | std::launch::deferred, [&] {
            return std::make_unique<symbols::Binary>(object.mapping, root, path);
        });
        while (reading.wait_for(std::chrono::milliseconds{100}) == std::future_status::timeout) {
            show_progress_();
        }
        file.binary = reading.get();
    }
    return file.binary->state() == symbols::Binary::State::Found ? &file : nullptr;
}

Symbols::Saved SymbolFiles::save_function(File& file, std::uint64_t offset)
{
    const auto [known, is_new] = file.functions.try_emplace(offset);
    auto& [function, number] = known->second;
    if (auto found = is_new ? file.binary->function_at(offset) : std::nullopt) {
        function = std::move(*found);
        number = journal_.add_function(function);
        show_progress_();
    }
    return {number != 0 ? &function : nullptr, number};
}

Symbols::Saved SymbolFiles::save_named(symbols::Function function)
{
    auto& [kept, number] = named_[{function.name, function.file, function.line}];
    if (number == 0) {
        kept = std::move(function);
        number = journal_.add_function(kept);
        show_progress_();
    }
    return {&kept, number};
}

SymbolFiles::File* ProgramSymbols::file_of(const LoadedObject& object)
{
    const auto [known, is_new] = found_.try_emplace(&object);
    SymbolFiles::File*& file = known->second;
    if (is_new && object.is_program) {
        file = files_.open(object, fmt::format("/proc/self/fd/{}", program_.get()), "/");
    }
    // A relative path is one of a directory that we do not know.
    if (is_new && object.mapping.path.starts_with('/')) {
        const std::string root = fmt::format("/proc/{}/root", pid_);
        file = file ? file : files_.open(object, root + object.mapping.path, root);
        file = file ? file : files_.open(object, object.mapping.path, "/");
    }
    return file;
}

Symbols::Saved ProgramSymbols::save_function(const LoadedObject& object, std::uint64_t offset)
{
    SymbolFiles::File* const file = file_of(object);
    return file ? files_.save_function(*file, offset) : Saved{};
}

std::uint64_t ProgramSymbols::save_call_line(const LoadedObject& object, std::uint64_t offset,
                                             bool is_inlined)
{
    const SymbolFiles::File* const file = file_of(object);
    const auto line = !file        ? std::nullopt
                      : is_inlined ? file->binary->inlined_call_at(offset)
                                   : file->binary->line_at(offset);
    return line && line->line > 0
               ? files_.save_named({.file = line->file, .line = line->line}).number
               : 0;
}

std::optional<std::string> ProgramSymbols::variable_at(const LoadedObject& object,
                                                       std::uint64_t offset)
{
    const SymbolFiles::File* const file = file_of(object);
    return file ? file->binary->variable_at(offset) : std::nullopt;
}

const symbols::Signature* ProgramSymbols::signature_at(const LoadedObject& object,
                                                       std::uint64_t offset, std::uint64_t place)
{
    SymbolFiles::File* const file = file_of(object);
    if (!file) {
        return nullptr;
    }
    const auto [known, is_new] = file->signatures.try_emplace(place);
    std::optional<symbols::Signature>& signature = known->second;
    if (is_new) {
        signature = file->binary->signature_at(offset, place);
    }
    return signature ? &*signature : nullptr;
}

std::optional<unsigned> ProgramSymbols::inlining_at(const LoadedObject& object,
                                                    std::uint64_t offset)
{
    const SymbolFiles::File* const file = file_of(object);
    return file ? file->binary->inlining_at(offset) : std::nullopt;
}

} // namespace babelcall::record
