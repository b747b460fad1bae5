#pragma once

#include <array>
#include <span>

#include "analysis/span_builder.hpp"
#include "base/arithmetic.hpp"
#include "model/frame_table.hpp"
#include "span_checker.hpp"

namespace babelcall::test {

/// Reads any bytes as records, and runs them through a SpanBuilder into a SpanChecker. Names come
/// from small sets, so that records collide.
class SpanScript {
public:
    explicit SpanScript(std::span<const std::uint8_t> bytes) : bytes_{bytes}
    {
        for (std::uint32_t i = 0; i < origins_.size(); ++i) {
            origins_[i].index = i;
            origins_[i].mode = static_cast<model::Mode>(below(5));
            origins_[i].interval_us = number();
        }
        is_selected_ = below(2) != 0;
        if (is_selected_) {
            builder_.select(std::make_shared<analysis::Conditions>(analysis::Conditions{
                .min_duration_ns = below(3) * 1000, .max_depth = 1 + below(5)}));
        }
    }

    void run()
    {
        constexpr std::array steps{
            &SpanScript::enter,  &SpanScript::enter,  &SpanScript::exit,        &SpanScript::exit,
            &SpanScript::sample, &SpanScript::sample, &SpanScript::report_task, &SpanScript::lose};
        while (!bytes_.empty()) {
            time_ = base::saturating_add(time_, number());
            const model::Stamp stamp{origins_[below(4) == 0 ? 1 : 0], time_};
            (this->*steps[below(steps.size())])(stamp);
        }
        builder_.finish();
        checker_.check_ends();
        if (!is_selected_) {
            checker_.check_totals(entries_, exits_, samples_);
        }
    }

private:
    static constexpr std::array<std::string_view, 4> names{"1.1", "1.2", "2.1", ""};

    std::uint32_t below(std::size_t bound)
    {
        if (bytes_.empty()) {
            return 0;
        }
        const std::uint8_t byte = bytes_.front();
        bytes_ = bytes_.subspan(1);
        return static_cast<std::uint32_t>(byte % bound);
    }

    std::string_view name() { return names[below(names.size())]; }

    /// Mostly small, now and then negative or extreme.
    std::int64_t number()
    {
        constexpr std::array<std::int64_t, 4> unusual{-1, -5000, INT64_MAX, INT64_MIN};
        constexpr std::array<std::int64_t, 6> usual{0, 0, 1, 2, 1000, 2000};
        const std::uint32_t choice = below(256);
        return choice >= 252 ? unusual[choice - 252] : usual[choice % usual.size()];
    }

    /// Returns the stack's id.
    std::uint64_t make_stack()
    {
        stack_.clear();
        std::uint64_t id = 1;
        for (std::uint32_t depth = below(5); depth > 0; --depth) {
            const std::uint32_t choice = below(8);
            stack_.push_back(frames_.intern({names[choice % 4], "a.py", choice / 4}));
            id = id * 8 + choice;
        }
        return id;
    }

    void enter(const model::Stamp& stamp)
    {
        const std::string args = std::to_string(entries_++);
        builder_.on_call_entry(stamp, {name(), name(), name(), args, name(), -1, below(5) / 4});
    }

    void exit(const model::Stamp& stamp)
    {
        ++exits_;
        const std::string_view id = name();
        builder_.on_call_exit(stamp,
                              {id, name(), name(), id, static_cast<model::Outcome>(below(2)),
                               static_cast<std::uint64_t>(number()), below(5) / 4, below(8) != 0});
    }

    void sample(const model::Stamp& stamp)
    {
        ++samples_;
        model::Sample sample{below(2), below(5) / 4, name(), number(), number()};
        sample.invalid = below(8) == 0;
        sample.task_id = below(3);
        sample.stack_id = make_stack();
        sample.frames = stack_;
        builder_.on_sample(stamp, sample);
    }

    void report_task(const model::Stamp& stamp)
    {
        make_stack();
        builder_.on_task_stack(stamp, {below(2), name(), below(3), name(), stack_});
    }

    void lose(const model::Stamp& stamp)
    {
        builder_.on_loss(stamp, {false, 1, base::saturating_add(stamp.time, number())});
    }

    std::span<const std::uint8_t> bytes_;
    std::array<model::Origin, 2> origins_;
    model::FrameTable frames_;
    std::vector<const model::Frame*> stack_;
    SpanChecker checker_;
    analysis::SpanBuilder builder_{checker_};
    bool is_selected_ = false;
    std::int64_t time_ = 0;
    std::size_t entries_ = 0;
    std::size_t exits_ = 0;
    std::size_t samples_ = 0;
};

} // namespace babelcall::test
