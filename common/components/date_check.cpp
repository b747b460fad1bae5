#include "components/date_check.hpp"

#include <algorithm>

#include "base/time.hpp"
#include "events/schemas.hpp"
#include "text/escape.hpp"
#include "text/units.hpp"

namespace babelcall::components {

void DateCheck::note_packet_bound(bt2::Message message)
{
    const std::optional<std::int64_t> time = message.time();
    if (!time) {
        return;
    }
    // Messages come in order of time.
    const bt2::Trace trace = message.stream().trace();
    if (trace.environment(events::environment::date_source)) {
        profiles_.try_emplace(std::string{trace.name()}, Period{*time, *time}).first->second.end =
            *time;
    } else {
        others_ = Period{others_ ? others_->begin : *time, *time};
    }
}

void DateCheck::warn(const bt2::Logger& log) const
{
    constexpr std::uint64_t far_ns = 60 * base::ns_per_second;
    for (const auto& [name, profile] : profiles_) {
        const Period others = others_.value_or(profile);
        const std::int64_t first_end = std::min(profile.end, others.end);
        const std::int64_t last_begin = std::max(profile.begin, others.begin);
        if (first_end < last_begin && base::elapsed(first_end, last_begin) > far_ns) {
            log.warning("`{}` has no date, and the time of its file puts it {} {} the other "
                        "inputs. If they are of one run, give it a `start-time`",
                        text::printable(name),
                        text::human_duration(base::elapsed(first_end, last_begin)),
                        profile.end < others.begin ? "before" : "after");
        }
    }
}

} // namespace babelcall::components
