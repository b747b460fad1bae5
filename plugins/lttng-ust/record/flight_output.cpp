#include "flight_output.hpp"

#include <algorithm>
#include <csignal>

#include "base/time.hpp"
#include "clock.hpp"
#include "formats/recording/writer.hpp"
#include "messages.hpp"
#include "model/threads.hpp"
#include "text/units.hpp"

namespace babelcall::record {
namespace {

constexpr unsigned most_triggered_dumps = 100;
constexpr std::int64_t dumps_at_once = 3;
constexpr std::int64_t seconds_per_dump = 60;

class DumpOutput final : public Output {
public:
    explicit DumpOutput(recording::Writer& writer) : writer_{writer} {}

    void write(const batch::Event& event) override { writer_.write(event); }
    void advance_to(std::int64_t time) override { writer_.advance_to(time); }

private:
    recording::Writer& writer_;
};

bool is_crash(const batch::Note& note)
{
    return note.kind == batch::NoteKind::ProcessEnd &&
           note.number == static_cast<std::uint64_t>(model::EndCause::Signal) &&
           note.detail != SIGINT && note.detail != SIGTERM && note.detail != SIGHUP &&
           note.detail != SIGPIPE;
}

} // namespace

FlightOutput::FlightOutput(const Options& options, std::filesystem::path directory)
    : options_{options}, directory_{std::move(directory)}
{
    batches_.advance_to(read_monotonic_clock());
}

void FlightOutput::trigger(const std::string& reason)
{
    constexpr std::int64_t period = seconds_per_dump * base::ns_per_second;
    if (reason_) {
        return;
    }
    const std::int64_t now = read_monotonic_clock();
    paid_until_ = std::max(paid_until_, now);
    if (triggered_dumps_ < most_triggered_dumps &&
        paid_until_ - now <= (dumps_at_once - 1) * period) {
        paid_until_ += period;
        ++triggered_dumps_;
        reason_ = reason;
    } else if (skipped_++ == 0) {
        say("no dump, though {}: such dumps are limited to {} at once, then one in {} s, and {} in "
            "all",
            reason, dumps_at_once, seconds_per_dump, most_triggered_dumps);
    }
}

bool FlightOutput::take_request()
{
    reason_ = reason_.value_or("SIGUSR2 came");
    return true;
}

void FlightOutput::write(const batch::Event& event)
{
    batches_.add(event);
    has_news_ |= !event.has_notes();
    for (const batch::Note& note :
         event.has_notes() ? parse_notes(event) : std::vector<batch::Note>{}) {
        has_news_ |= note.kind == batch::NoteKind::ProcessEnd && dumps_ > 0;
        if (is_crash(note)) {
            trigger(fmt::format("signal {} killed process {}", note.detail, note.pid));
        }
    }
    if (!reason_) {
        batches_.shrink_to(options_.last_bytes);
    }
}

void FlightOutput::dump(std::int64_t time, const std::string& reason)
{
    // Whoever watches the directory must not find half a dump.
    const std::filesystem::path unfinished = directory_ / ".dump";
    {
        recording::Writer writer{unfinished, options_.command_line(), read_clock_offset(),
                                 batches_.start_time()};
        DumpOutput output{writer};
        batches_.replay(output, time);
    }
    const std::string name = std::to_string(dumps_ + 1);
    std::filesystem::rename(unfinished, directory_ / name);
    ++dumps_;
    has_news_ = false;
    say("dumped to {}, since {}", (std::filesystem::path{options_.directory} / name).native(),
        reason);
}

void FlightOutput::take_all(std::int64_t time, bool is_final)
{
    if (reason_ || has_news_) {
        dump(time, reason_.value_or("the recording has ended"));
    }
    reason_.reset();
    if (is_final && skipped_ > 0) {
        say("the limit on dumps has skipped {}", text::human_count(skipped_));
    }
}

} // namespace babelcall::record
