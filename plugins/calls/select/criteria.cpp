#include "select/criteria.hpp"

#include "base/error.hpp"
#include "text/dates.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin {
namespace {

std::uint64_t parse_duration(const std::string& text)
{
    if (const auto nanoseconds = text::parse_seconds(text)) {
        return static_cast<std::uint64_t>(*nanoseconds);
    }
    absl::Duration duration;
    if (!absl::ParseDuration(text, &duration) || duration < absl::ZeroDuration()) {
        throw base::Error{"Parameter `min-duration` must be seconds, or have a unit as in \"5ms\" "
                          "(ns, us, ms, s, m, h), not `{}`",
                          text::excerpt(text)};
    }
    return static_cast<std::uint64_t>(absl::ToInt64Nanoseconds(duration));
}

} // namespace

Criteria::Criteria(const bt2::Params& params)
    : thread{params.string("thread")}, outcome{params.choice<Outcome>("outcome")},
      max_depth{params.count("max-depth")}
{
    for (const auto& [name, matcher] : {std::pair{"function", &function}, std::pair{"file", &file},
                                        std::pair{"contains", &contains}}) {
        if (const auto pattern = params.string(name)) {
            matcher->emplace(name, *pattern, params.flag("regex"));
        }
    }
    if (outcome == Outcome::Result) {
        outcome = Outcome::Returned;
    }
    if (const auto text = params.string("min-duration")) {
        min_duration_ns = parse_duration(*text);
    }
    if (max_depth == 0U) {
        throw base::Error{"Parameter `max-depth` must be at least 1"};
    }
}

} // namespace babelcall::plugin
