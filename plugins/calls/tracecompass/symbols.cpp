#include "symbols.hpp"

#include <algorithm>
#include <tuple>

#include "analysis/catalog.hpp"
#include "base/grown_to.hpp"
#include "io/output.hpp"
#include "ust_events.hpp"

namespace babelcall::plugin {
namespace {

std::uint32_t address_of(std::size_t function)
{
    constexpr std::uint32_t first = 0x1000;
    constexpr std::uint32_t spacing = 0x10;
    return first + spacing * static_cast<std::uint32_t>(function);
}

} // namespace

void Symbols::add_use(const analysis::Function& function, std::int32_t pid)
{
    Symbol& symbol = base::grown_to(symbols_, function.index);
    if (symbol.label.empty()) {
        symbol.label = ust::label(function.name);
        symbol.entry_start = ust::entry_start(address_of(function.index), symbol.label);
        symbol.exit_start = ust::exit_start(address_of(function.index));
        ++count_;
    }
    symbol.latest_pid = pid;
    uses_.emplace(function.index, pid);
}

void Symbols::embed(ctf::StreamWriter& stream, std::uint64_t first_time,
                    std::uint64_t last_time) const
{
    std::vector uses(uses_.begin(), uses_.end());
    if (uses.empty()) {
        return;
    }
    std::sort(uses.begin(), uses.end(), [&](const auto& left, const auto& right) {
        return std::tie(symbols_[right.first].cost_ns, left) <
               std::tie(symbols_[left.first].cost_ns, right);
    });
    const auto write = [&](std::uint64_t time, std::int32_t pid, std::size_t function,
                           std::string_view label) {
        stream.write_event(ust::BinaryInfo, time, [&](ctf::Buffer& out) {
            out.put_bytes(ust::context(pid, 0, "symbols"));
            out.put_bytes(ust::binary_info(address_of(function), label));
        });
    };
    std::size_t embedded = 0;
    for (std::size_t i = 0; i < uses.size(); ++i) {
        const auto [function, pid] = uses[i];
        if ((i == 0 || function != uses[i - 1].first) && ++embedded > most_embedded) {
            break;
        }
        write(first_time, pid, function, symbols_[function].label);
    }
    // Trace Compass caches a failed lookup, and fails those made before its analysis of these
    // events has reached their time. One more at the very end makes it wait.
    write(last_time, uses.front().second, symbols_.size(), "(end of trace)");
}

void Symbols::write_map(const std::filesystem::path& path) const
{
    io::Output map{path, false};
    for (std::size_t function = 0; function < symbols_.size(); ++function) {
        if (!symbols_[function].label.empty()) {
            map.print("{:x} 1 {}\n", address_of(function), symbols_[function].label);
        }
    }
    map.commit();
}

} // namespace babelcall::plugin
