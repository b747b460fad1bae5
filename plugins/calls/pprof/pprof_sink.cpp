#include "pprof/pprof_sink.hpp"

#include <algorithm>
#include <map>

#include "analysis/display_names.hpp"
#include "analysis/unique_names.hpp"
#include "base/error.hpp"
#include "base/grown_to.hpp"
#include "base/time.hpp"
#include "pprof/profile_writer.hpp"

namespace babelcall::plugin {
namespace {

using analysis::CallTree;
using analysis::Metric;
using analysis::Weights;

/// Each sample repeats its callers, so those of a deep recursion grow as the square of its depth.
constexpr std::size_t deepest_call = 1024;

std::int64_t to_signed(std::uint64_t value)
{
    return static_cast<std::int64_t>(std::min<std::uint64_t>(value, INT64_MAX));
}

struct Figures : Weights {
    std::uint64_t calls = 0;
    /// The time of calls, where there are samples too. pprof adds up all that is of one type.
    std::uint64_t traced_ns = 0;
};

class TreeEncoder {
public:
    TreeEncoder(const CallTree& tree, const analysis::Catalog& catalog,
                pprof::ProfileWriter& writer)
        : tree_{tree}, labels_{catalog}, writer_{writer}
    {}

    void write()
    {
        write_sample_types();
        write_times();
        tree_.walk([this](std::uint32_t index) { return enter(tree_.nodes()[index]); },
                   [this](std::uint32_t index) { leave(tree_.nodes()[index]); });
    }

private:
    void write_sample_types()
    {
        const auto add = [&](bool applies, std::string_view type, std::string_view unit,
                             std::uint64_t Figures::*member, bool is_default = false) {
            if (applies) {
                writer_.add_sample_type(type, unit, is_default);
                members_.push_back(member);
            }
        };
        const bool has_time = tree_.has(Metric::Time) || tree_.roots().empty();
        add(std::ranges::any_of(tree_.roots(), &CallTree::Root::is_sampled), "samples", "count",
            &Weights::samples);
        add(!std::ranges::all_of(tree_.roots(), &CallTree::Root::is_sampled), "calls", "count",
            &Figures::calls);
        add(has_time, "time", "nanoseconds", &Weights::time_ns, true);
        add(is_mixed_, "traced_time", "nanoseconds", &Figures::traced_ns);
        add(tree_.has(Metric::Cpu), "cpu", "nanoseconds", &Weights::cpu_ns);
        add(tree_.has(Metric::Gc), "gc", "nanoseconds", &Weights::gc_ns);
        add(tree_.has(Metric::Memory), "memory", "bytes", &Weights::allocated_bytes, !has_time);
        add(tree_.has(Metric::Memory), "released", "bytes", &Weights::released_bytes);
        add(tree_.has(Metric::Await), "await", "nanoseconds", &Weights::await_ns);
    }

    // Inputs may be years apart, as a profile has no date, so the longest speaks for all.
    void write_times()
    {
        CallTree::Period longest{0, 0};
        for (const CallTree::Period& period : tree_.periods()) {
            longest = period.length() > longest.length() ? period : longest;
        }
        writer_.set_time(longest.begin, to_signed(longest.length()));
        std::int64_t interval_us = 0;
        for (const CallTree::Root& root : tree_.roots()) {
            interval_us = std::max(interval_us, root.origin->interval_us);
        }
        writer_.set_period("time", "nanoseconds",
                           std::min(interval_us, INT64_MAX / base::ns_per_us) * base::ns_per_us);
    }

    std::uint64_t location_of(const analysis::Site& site)
    {
        const analysis::Function& function = *site.function;
        std::uint64_t& location = locations_[{function.index, site.line}];
        if (location == 0) {
            std::uint64_t& id = base::grown_to(function_ids_, function.index);
            if (id == 0) {
                // pprof adds up all functions of one name, whatever their files.
                id = writer_.add_function(labels_.short_label_of(function),
                                          function.symbol.empty() ? "" : function.name,
                                          function.file, function.line);
            }
            location = writer_.add_location(id, site.line);
        }
        return location;
    }

    void write_sample(Figures figures, const CallTree::Root& root)
    {
        if (is_mixed_ && !root.is_sampled) {
            figures.traced_ns = std::exchange(figures.time_ns, 0);
        }
        if (!root.has(Metric::Cpu) || (is_mixed_ && !root.is_sampled)) {
            figures.cpu_ns = 0;
        }
        values_.clear();
        for (const auto member : members_) {
            values_.push_back(to_signed(figures.*member));
        }
        if (std::ranges::any_of(values_, std::identity{})) {
            writer_.add_sample(stack_, values_, thread_labels_);
        }
    }

    void label_thread(const analysis::Thread& thread)
    {
        const analysis::Process& process = *thread.process;
        if (&process != std::exchange(labelled_process_, &process)) {
            thread_labels_ = {writer_.label("input", analysis::label_of(*process.origin))};
            if (process.pid) {
                thread_labels_.push_back(writer_.label("process", std::to_string(*process.pid)));
            }
        } else {
            thread_labels_.pop_back();
        }
        thread_labels_.push_back(writer_.label("thread", analysis::label_of(thread)));
    }

    bool enter(const CallTree::Node& node)
    {
        const CallTree::Root& root = tree_.roots()[node.root];
        if (!node.site.function) {
            label_thread(*root.thread);
        } else if (!root.is_sampled && stack_.size() == deepest_call) {
            ++levels_too_deep_;
            Figures& figures = deeper_calls_[location_of(node.site)];
            figures.add(node.own);
            figures.calls += node.calls.calls;
            return true;
        } else {
            stack_.push_back(location_of(node.site));
        }
        write_sample({node.own, node.calls.calls}, root);
        return true;
    }

    void leave(const CallTree::Node& node)
    {
        if (levels_too_deep_ > 0) {
            --levels_too_deep_;
        } else if (node.site.function) {
            write_deeper_calls(tree_.roots()[node.root]);
            stack_.pop_back();
        }
    }

    void write_deeper_calls(const CallTree::Root& root)
    {
        for (const auto& [location, figures] : std::exchange(deeper_calls_, {})) {
            if (gap_location_ == 0) {
                gap_location_ =
                    writer_.add_location(writer_.add_function("[deeper calls]", "", "", 0), 0);
            }
            stack_.insert(stack_.end(), {gap_location_, location});
            write_sample(figures, root);
            stack_.resize(deepest_call);
        }
    }

    const CallTree& tree_;
    analysis::UniqueNames labels_;
    pprof::ProfileWriter& writer_;
    bool is_mixed_ = tree_.is_mixed(Metric::Time);
    /// By sample type.
    std::vector<std::uint64_t Figures::*> members_;
    std::vector<std::uint64_t> function_ids_;
    absl::flat_hash_map<std::pair<std::uint32_t, std::int64_t>, std::uint64_t> locations_;
    std::uint64_t gap_location_ = 0;

    std::vector<std::uint64_t> stack_;
    std::vector<std::int64_t> values_;
    const analysis::Process* labelled_process_ = nullptr;
    /// The thread's own comes last.
    std::vector<pprof::ProfileWriter::Label> thread_labels_;
    std::size_t levels_too_deep_ = 0;
    /// By location.
    std::map<std::uint64_t, Figures> deeper_calls_;
};

} // namespace

PprofSink::PprofSink(const bt2::Setup& setup) : SpanSink{setup, tree_}
{
    if (output().terminal_width()) {
        throw base::Error{"pprof's format is binary: set `path`, or redirect standard output"};
    }
}

void PprofSink::write_view()
{
    components::warn_of_missing_spans(log(), spans());
    pprof::ProfileWriter writer{output()};
    TreeEncoder{tree_, spans().catalog(), writer}.write();
    if (!is_complete()) {
        writer.add_comment("Incomplete: the input stopped early");
    }
    writer.finish();
}

} // namespace babelcall::plugin
