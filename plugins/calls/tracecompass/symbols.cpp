#include "symbols.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "analysis/unique_names.hpp"
#include "base/grown_to.hpp"
#include "io/output.hpp"
#include "state_snapshot.hpp"
#include "text/escape.hpp"
#include "ust_events.hpp"

namespace babelcall::plugin {
namespace {

constexpr std::string_view library_path = "/babelcall";

std::uint32_t address_of(std::size_t function)
{
    constexpr std::uint32_t first = 0x1000;
    constexpr std::uint32_t spacing = 0x10;
    return first + spacing * static_cast<std::uint32_t>(function);
}

void write_library(ctf::StreamWriter& stream, std::uint64_t time, std::int32_t pid,
                   std::uint32_t address, std::uint64_t size, std::string_view path)
{
    stream.write_event(ust::BinaryInfo, time, [&](ctf::Buffer& out) {
        out.put_bytes(ust::context(pid, 0, "symbols"));
        out.put_bytes(ust::binary_info(address, size, path));
    });
}

/// Trace Compass caches a failed lookup, and fails those for a time that its analysis of the
/// libraries has not reached. One more library at the very end carries that analysis there.
void write_last_library(ctf::StreamWriter& stream, std::uint64_t time, std::int32_t pid,
                        std::uint32_t unused_address)
{
    write_library(stream, time, pid, unused_address, 1, "/(end of trace)");
}

/// A history of Trace Compass holds no control character, and no text beyond 32 KiB.
std::string snapshot_text(std::string_view text)
{
    constexpr std::size_t longest = 4096;
    return text::excerpt(text, longest);
}

} // namespace

void Symbols::add_use(const analysis::Function& function, std::int32_t pid)
{
    Symbol& symbol = base::grown_to(symbols_, function.index);
    if (!symbol.function) {
        symbol.function = &function;
        symbol.entry_start =
            ust::entry_start(address_of(function.index), ust::label(function.qualified_name));
        symbol.exit_start = ust::exit_start(address_of(function.index));
        ++count_;
    }
    symbol.latest_pid = pid;
    uses_.emplace(function.index, pid);
}

void Symbols::choose_labels(const analysis::Catalog& catalog)
{
    analysis::UniqueNames labels{catalog};
    for (Symbol& symbol : symbols_) {
        if (const analysis::Function* function = symbol.function) {
            const bool is_blank = absl::StripAsciiWhitespace(function->name).empty() &&
                                  !labels.has_namesake(*function);
            symbol.label = is_blank ? ust::label(function->name) : labels.short_label_of(*function);
        }
    }
}

void Symbols::write_as_snapshot(ctf::StreamWriter& stream, std::uint64_t first_time,
                                std::uint64_t last_time,
                                const std::filesystem::path& directory) const
{
    const std::uint32_t base_address = address_of(0);
    const std::uint32_t end_address = address_of(symbols_.size());
    last_time = std::max(last_time, first_time + (end_address - base_address));

    std::set<std::int32_t> pids;
    for (const auto& [function, pid] : uses_) {
        pids.insert(pid);
    }
    for (const std::int32_t pid : pids) {
        write_library(stream, first_time, pid, base_address, end_address - base_address,
                      library_path);
    }
    write_last_library(stream, last_time, *pids.begin(), end_address);
    stream.finish();

    std::vector<SnapshotSymbol> named;
    for (const Symbol& symbol : symbols_) {
        if (const analysis::Function* function = symbol.function) {
            named.push_back({address_of(function->index) - base_address,
                             snapshot_text(symbol.label), snapshot_text(function->file),
                             symbol.line});
        }
    }
    write_snapshot({library_path, first_time, last_time, named}, directory);
}

void Symbols::write_as_paths(ctf::StreamWriter& stream, std::uint64_t first_time,
                             std::uint64_t last_time) const
{
    std::vector uses(uses_.begin(), uses_.end());
    std::sort(uses.begin(), uses.end(), [&](const auto& left, const auto& right) {
        return std::tie(symbols_[right.first].cost_ns, left) <
               std::tie(symbols_[left.first].cost_ns, right);
    });
    std::size_t named = 0;
    for (std::size_t i = 0; i < uses.size(); ++i) {
        const auto [function, pid] = uses[i];
        if ((i == 0 || function != uses[i - 1].first) && ++named > most_paths) {
            break;
        }
        // The path goes to nm and addr2line. With one slash, at its start, it is no option, and
        // cannot lead into a directory.
        const std::string label = ust::label(symbols_[function].label);
        write_library(stream, first_time, pid, address_of(function), 1,
                      '/' + absl::StrReplaceAll(label, {{"/", "\\x2f"}}));
    }
    write_last_library(stream, last_time, uses.front().second, address_of(symbols_.size()));
    stream.finish();
}

void Symbols::write_map(const std::filesystem::path& path) const
{
    io::Output map{path, false};
    for (const Symbol& symbol : symbols_) {
        if (const analysis::Function* function = symbol.function) {
            map.print("{:x} 1 {}\n", address_of(function->index), ust::label(symbol.label));
        }
    }
    map.commit();
}

} // namespace babelcall::plugin
