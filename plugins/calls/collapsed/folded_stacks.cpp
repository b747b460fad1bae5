#include "collapsed/folded_stacks.hpp"

#include <fmt/format.h>

#include "analysis/labels.hpp"
#include "base/arithmetic.hpp"
#include "base/time.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin {
namespace {

using analysis::StackTotals;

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
    const bool has_iid = thread.is_sampled && process.origin->mojo_version >= 3;
    return (process.pid ? fmt::format("P{};T", *process.pid) : "T") +
           (has_iid ? fmt::format("{}:", thread.iid) : "") + escaped(thread.name);
}

std::string frame_text(const analysis::Site& site)
{
    const analysis::Function& function = *site.function;
    switch (function.kind) {
    case analysis::FunctionKind::Python:
    case analysis::FunctionKind::Native:
        return escaped(fmt::format("{}:{}:{}", function.file, function.name, site.line));
    case analysis::FunctionKind::Kernel:
        return escaped(function.name + "_[k]");
    default:
        return escaped(analysis::name_of(function));
    }
}

class Folder {
public:
    Folder(const StackTotals& totals, io::Output& output)
        : nodes_{totals.nodes()}, output_{output}, unit_{totals.metric() == analysis::Metric::Memory
                                                             ? 1
                                                             : std::uint64_t{base::ns_per_us}},
          links_(nodes_.size())
    {
        for (auto node = static_cast<std::uint32_t>(nodes_.size()); node-- > 0;) {
            const std::uint32_t parent = nodes_[node].parent;
            base::add_to(links_[node].total, nodes_[node].weight);
            if (parent == StackTotals::no_node) {
                links_[node].next = std::exchange(first_root_, node);
            } else {
                links_[node].next = std::exchange(links_[parent].first_child, node);
                base::add_to(links_[parent].total, links_[node].total);
            }
        }
    }

    void write()
    {
        struct Level {
            std::uint32_t next;
            std::size_t prefix_size;
        };
        std::vector<Level> levels{{first_root_, 0}};
        while (!levels.empty()) {
            const auto [index, prefix_size] = levels.back();
            if (index == StackTotals::no_node) {
                levels.pop_back();
                continue;
            }
            const StackTotals::Node& node = nodes_[index];
            const Links& links = links_[index];
            levels.back().next = links.next;
            stack_.resize(prefix_size);
            stack_ += node.site.function ? text_of(node.site) : root_text(*node.thread);
            // A call that took less than its clock can show still has its line.
            const bool is_last_call =
                !node.thread->is_sampled && links.first_child == StackTotals::no_node;
            write_line("", std::max<std::uint64_t>(node.weight, is_last_call ? 1 : 0));
            if (!node.thread->is_sampled && levels.size() > deepest_call) {
                write_line(";[deeper calls]", links.total - node.weight);
            } else {
                stack_ += ';';
                levels.push_back({links.first_child, stack_.size()});
            }
        }
    }

private:
    struct Links {
        std::uint32_t first_child = StackTotals::no_node;
        std::uint32_t next = StackTotals::no_node;
        std::uint64_t total = 0;
    };

    const std::string& text_of(const analysis::Site& site)
    {
        std::string& text = frame_texts_[{site.function->index, site.line}];
        if (text.empty()) {
            text = frame_text(site);
        }
        return text;
    }

    void write_line(std::string_view last_frame, std::uint64_t weight)
    {
        const std::uint64_t units = weight / unit_ + (2 * (weight % unit_) >= unit_ ? 1 : 0);
        if (weight > 0) {
            output_.buffer().append(stack_).append(last_frame);
            output_.print(" {}\n", std::max<std::uint64_t>(units, 1));
        }
    }

    const std::vector<StackTotals::Node>& nodes_;
    io::Output& output_;
    std::uint64_t unit_;
    std::vector<Links> links_;
    std::uint32_t first_root_ = StackTotals::no_node;
    absl::flat_hash_map<std::pair<std::uint32_t, std::int64_t>, std::string> frame_texts_;
    std::string stack_;
};

} // namespace

void write_folded_stacks(const StackTotals& totals, io::Output& output)
{
    Folder{totals, output}.write();
}

} // namespace babelcall::plugin
