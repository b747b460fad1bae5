#include "collapsed/folded_stacks.hpp"

#include <fmt/format.h>

#include "analysis/display_names.hpp"
#include "base/arithmetic.hpp"
#include "base/time.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin {
namespace {

using analysis::CallTree;

/// Each line repeats its callers, so the lines of a deep recursion grow as the square of its depth.
constexpr std::size_t deepest_call = 1024;

/// Readers split at `;`, and flamegraph.pl takes a name's trailing ` 12` for a second weight.
std::string escaped(std::string_view text)
{
    const std::string printable = text::printable(text);
    const std::size_t before_number = printable.find_last_not_of("0123456789.");
    std::string out;
    for (std::size_t i = 0; i < printable.size(); ++i) {
        if (printable[i] == ';') {
            out += "\\x3b";
        } else if (printable[i] == ' ' && i == before_number) {
            out += "\\x20";
        } else {
            out += printable[i];
        }
    }
    return out;
}

std::string root_text(const analysis::Thread& thread)
{
    const analysis::Process& process = *thread.process;
    const bool has_iid = thread.is_sampled && process.origin->numbers_interpreters;
    return (process.pid ? fmt::format("P{};T", *process.pid) : "T") +
           (has_iid ? fmt::format("{}:", thread.iid) : "") + escaped(thread.name);
}

std::string frame_text(const analysis::Site& site, analysis::UniqueNames& names)
{
    const analysis::Function& function = *site.function;
    switch (function.kind) {
    case analysis::FunctionKind::Python:
    case analysis::FunctionKind::Native:
        return escaped(fmt::format("{}:{}:{}", function.file, function.name, site.line));
    case analysis::FunctionKind::Kernel:
        return escaped(function.name + "_[k]");
    default:
        return escaped(names.distinct_name_of(function));
    }
}

} // namespace

void write_folded_stacks(const CallTree& tree, analysis::Metric metric,
                         analysis::UniqueNames& names, io::Output& output)
{
    const std::uint64_t unit = metric == analysis::Metric::Memory ? 1 : base::ns_per_us;
    std::string stack;
    std::vector<std::size_t> prefix_sizes;
    absl::flat_hash_map<std::pair<std::uint32_t, std::int64_t>, std::string> frame_texts;
    std::vector<analysis::Weights> inclusive;
    std::uint32_t latest = CallTree::no_node;

    const auto write_line = [&](std::string_view last_frame, std::uint64_t weight) {
        const std::uint64_t units = weight / unit + (2 * (weight % unit) >= unit ? 1 : 0);
        if (weight > 0) {
            output.buffer().append(stack).append(last_frame);
            output.print(" {}\n", std::max<std::uint64_t>(units, 1));
        }
    };
    const auto enter = [&](std::uint32_t index) {
        const CallTree::Node& node = tree.nodes()[latest = index];
        const CallTree::Root& root = tree.roots()[node.root];
        prefix_sizes.push_back(stack.size());
        if (const analysis::Site& site = node.site; site.function) {
            std::string& text = frame_texts[{site.function->index, site.line}];
            stack.append(1, ';').append(text.empty() ? text = frame_text(site, names) : text);
        } else {
            stack = root_text(*root.thread);
        }
        write_line("", tree.weight_of(node, metric));
        if (!root.is_sampled && prefix_sizes.size() > deepest_call) {
            if (inclusive.empty()) {
                inclusive = tree.inclusive_weights();
            }
            write_line(";[deeper calls]", inclusive[index].time_ns - node.own.time_ns);
            return false;
        }
        return root.has(metric);
    };
    tree.walk(enter, [&](std::uint32_t index) {
        // A call that took less than its clock can show still has its line.
        const CallTree::Node& node = tree.nodes()[index];
        if (index == latest && node.site.function && !tree.roots()[node.root].is_sampled &&
            node.own.time_ns == 0) {
            write_line("", 1);
        }
        stack.resize(prefix_sizes.back());
        prefix_sizes.pop_back();
    });
}

} // namespace babelcall::plugin
