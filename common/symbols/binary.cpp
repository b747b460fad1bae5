#include "symbols/binary.hpp"

#include <set>
#include <span>

#include <fmt/format.h>

#include "symbols/names.hpp"
#include "text/clean.hpp"

namespace babelcall::symbols {
namespace {

std::string all_names(std::span<const ElfFile::Symbol> symbols)
{
    // A linker may fold thousands of a template's instances.
    constexpr std::size_t most = 8;
    std::set<std::string> distinct;
    for (const ElfFile::Symbol& symbol : symbols) {
        distinct.insert(function_name(symbol.name));
    }
    std::vector<std::string> names{distinct.begin(), distinct.end()};
    if (names.size() > most) {
        names[most - 1] = fmt::format("{} more", names.size() - most + 1);
        names.resize(most);
    }
    return fmt::to_string(fmt::join(names, " | "));
}

using Path = std::filesystem::path;

/// A loader names a library by whichever link led to it.
std::string real_path(const Path& traced_path, const Path& sysroot, const Path& file)
{
    std::error_code error;
    const Path root = std::filesystem::canonical(sysroot, error);
    const Path real = std::filesystem::canonical(file, error);
    const Path relative = real.lexically_relative(root);
    const bool is_within = !relative.empty() && *relative.begin() != "..";
    return text::clean(
        (is_within && std::filesystem::equivalent(real, file, error) ? "/" / relative : traced_path)
            .native());
}

} // namespace

Binary::Binary(const Mapping& mapping, const Path& sysroot, const Path& file)
    : path_{sysroot / Path{mapping.path}.relative_path()},
      traced_path_{real_path(mapping.path, sysroot, file.empty() ? path_ : file)}
{
    open_file(mapping, file.empty() ? path_ : file);
    open_debug_file(mapping, sysroot);
    for (const auto* const each : {&debug_file_, &file_}) {
        if (*each) {
            state_ = State::Found;
            first_value_ = mapping.is_relocated ? (*each)->extent().start : mapping.start;
            (*each)->add_functions(symbols_);
            if (!lines_ || lines_->empty()) {
                lines_.emplace(**each);
            }
        }
    }
}

void Binary::open_file(const Mapping& mapping, const Path& file)
{
    file_ = ElfFile::open(file);
    if (!file_) {
        return;
    }
    const std::string build_id = file_->build_id();
    // For a file linked without a build id, its size in memory is the only evidence.
    const bool is_same = !mapping.build_id.empty()
                             ? build_id == mapping.build_id
                             : !build_id.empty() || file_->extent().size == mapping.size;
    if (!is_same) {
        file_.reset();
        state_ = State::Rebuilt;
    }
}

// The places are GDB's. libdwfl's search has no sysroot, and may ask servers on the network.
void Binary::open_debug_file(const Mapping& mapping, const Path& sysroot)
{
    const Path debug_root = sysroot / "usr/lib/debug";
    const std::string id = file_ ? file_->build_id() : mapping.build_id;
    const auto link = file_ ? file_->debug_link() : std::nullopt;
    std::vector<Path> places;
    if (id.size() > 2) {
        places.push_back(debug_root /
                         fmt::format(".build-id/{}/{}.debug", id.substr(0, 2), id.substr(2)));
    }
    if (link) {
        places.push_back(path_.parent_path() / link->name);
        places.push_back(path_.parent_path() / ".debug" / link->name);
        places.push_back(debug_root / Path{mapping.path}.parent_path().relative_path() /
                         link->name);
    }
    for (const Path& place : places) {
        auto file = place == path_ ? std::nullopt : ElfFile::open(place);
        if (file &&
            (id.empty() ? link && file->checksum() == link->checksum : file->build_id() == id)) {
            debug_file_ = std::move(file);
            return;
        }
    }
}

std::optional<Function> Binary::function_at(std::uint64_t offset) const
{
    const std::uint64_t address = first_value_ + offset;
    auto found = symbols_.find(address);
    // The clones of a function with `target_clones` give the address of their common stub.
    if (const auto ifunc =
            found == symbols_.end() && file_ ? file_->ifunc_behind(address) : std::nullopt) {
        found = symbols_.find(*ifunc);
    }
    if (found == symbols_.end()) {
        return {};
    }
    Function function{all_names(found->second), traced_path_, 0, this, offset};
    if (auto source = lines_ ? lines_->find(found->first) : std::nullopt) {
        function.file = std::move(source->file);
        function.line = source->line;
    } else if (const std::string_view file = found->second.front().file; !file.empty()) {
        // This keeps apart static functions of one name.
        function.file = text::clean(file);
    }
    return function;
}

std::optional<std::uint64_t> Binary::start_of_function(std::uint64_t offset) const
{
    const auto after = symbols_.upper_bound(first_value_ + offset);
    if (after == symbols_.begin()) {
        return {};
    }
    const auto& [start, symbols] = *std::prev(after);
    return first_value_ + offset - start < symbols.front().size
               ? std::optional{start - first_value_}
               : std::nullopt;
}

std::optional<bool> Binary::inlines_recursion(std::uint64_t offset) const
{
    return lines_ ? lines_->inlines_recursion(first_value_ + offset) : std::nullopt;
}

std::optional<unsigned> Binary::inlining_at(std::uint64_t offset) const
{
    return lines_ ? lines_->inlining_at(first_value_ + offset) : std::nullopt;
}

} // namespace babelcall::symbols
