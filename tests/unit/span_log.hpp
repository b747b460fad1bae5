#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "analysis/display_names.hpp"
#include "analysis/span_builder.hpp"

namespace babelcall::test {

/// Describes what a SpanBuilder makes, in the order in which spans end.
class SpanLog final : public analysis::SpanHandler {
public:
    using Lines = std::vector<std::string>;

    /// `TRACK: FUNCTION BEGIN-END OUTCOME`, with a dot for each enclosing span, up to nine.
    Lines spans;
    Lines orphans;
    /// `FUNCTION(ARGS) STATE < CALLER`
    Lines unfinished;
    std::vector<analysis::SpanEnd> ends;

    /// Times are logged in this many nanoseconds.
    explicit SpanLog(std::int64_t unit = 1) : unit_{unit} {}

private:
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override
    {
        constexpr std::array outcomes{" returned", " raised", " cut", " unfinished", ""};
        spans.push_back(fmt::format("{}: {}{} {}-{}{}", label_of(*span.track),
                                    std::string(std::min(span.depth, 9U), '.'), span.function->name,
                                    span.begin / unit_, end.time / unit_,
                                    outcomes[static_cast<std::size_t>(end.outcome)]));
        ends.push_back(end);
    }

    void on_orphan_exit(const model::Stamp&, const analysis::Track* track,
                        const model::CallExit& exit) override
    {
        orphans.push_back(fmt::format("{}: {}", track ? label_of(*track) : "none", exit.function));
    }

    void on_unfinished(const analysis::Span& span, const analysis::UnfinishedCall& call) override
    {
        constexpr std::array states{"running", "abandoned", "maybe discarded", "process ended"};
        std::string line = fmt::format("{}({}) {}", span.function->name, span.args,
                                       states[static_cast<std::size_t>(call.state)]);
        if (span.caller) {
            line += " < " + span.caller->function->name;
        }
        unfinished.push_back(line);
    }

    std::int64_t unit_;
};

} // namespace babelcall::test
