#include "floor_source.hpp"

#include "events/event_writer.hpp"
#include "formats/mojo/records.hpp"
#include "formats/ouroboros/records.hpp"

namespace babelcall::test {
namespace {

constexpr std::string_view call_id = "23192bfc-8625-453d-bd48-1af02ceec638";
constexpr std::string_view thread = "2864987.129949101195776";

class FloorIterator final : public bt2::Iterator {
public:
    FloorIterator(const bt2::IteratorSetup& setup, const FloorSource::Options& options)
        : Iterator{setup}, options_{options}, stack_(options.depth.value_or(0), &frame_)
    {
        if (options.depth) {
            events::declare_events(stream_, std::type_identity<mojo::Record>{}, options.form);
        } else {
            events::declare_events(stream_, std::type_identity<ouroboros::Record>{});
        }
    }

    bool can_seek_beginning() const override { return false; }
    bool can_seek_forward() const override { return false; }

private:
    bool seek_beginning() override { return false; }

    bt2::Flow produce() override
    {
        const std::array<ouroboros::Record, 2> call{
            model::CallEntry{call_id, thread, "parse_line", "'get 12'", "", -1, 0, 1,
                             "2026-08-28T23:39:45.166"},
            model::CallExit{call_id, thread, "parse_line", "('get', 12)"}};
        const mojo::Record sample = model::Sample{.thread = "MainThread", .frames = stack_};
        for (; has_room() && sent_ < options_.count; ++sent_) {
            const auto time = static_cast<std::int64_t>(sent_);
            if (options_.depth) {
                events::send_event(stream_, time, sample, options_.form);
            } else {
                events::send_event(stream_, time, call[sent_ % 2]);
            }
        }
        if (sent_ < options_.count) {
            return bt2::Flow::More;
        }
        stream_.end();
        return bt2::Flow::End;
    }

    FloorSource::Options options_;
    bt2::StreamWriter stream_{*this, "floor", "floor"};
    model::Frame frame_{"handle_request", "/usr/lib/python3.13/concurrent/futures/thread.py"};
    std::vector<const model::Frame*> stack_;
    std::uint64_t sent_ = 0;
};

} // namespace

FloorSource::FloorSource(const bt2::Setup& setup)
    : Source{setup}, options_{setup.params.count("count").value_or(0), setup.params.count("depth"),
                              setup.params.choice<events::FrameForm>("frames").value_or(
                                  events::FrameForm::Inline)}
{
    add_port("out");
}

std::unique_ptr<bt2::Iterator> FloorSource::iterate(const bt2::IteratorSetup& setup)
{
    return std::make_unique<FloorIterator>(setup, options_);
}

} // namespace babelcall::test
