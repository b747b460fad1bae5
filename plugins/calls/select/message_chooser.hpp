#pragma once

#include "events/message_decoder.hpp"
#include "select/event_chooser.hpp"

namespace babelcall::plugin {

/// One reading of a filter's input, through an EventChooser.
class MessageChooser {
public:
    class Output : public EventChooser::Output {
    public:
        using EventChooser::Output::add;
        virtual void add(bt2::Message message, const EventChooser::Fate& fate) = 0;

    protected:
        ~Output() = default;
    };

    MessageChooser(std::shared_ptr<const analysis::Conditions> conditions,
                   const events::DecodingOptions& options, Output& output)
        : output_{output}, chooser_{std::move(conditions), output}, decoder_{chooser_, options}
    {}

    /// Reads a little further.
    bt2::Flow read(bt2::Upstream& input)
    {
        // One message may come after millions of calls, which would not fit in memory as messages.
        constexpr std::size_t most_records = 1024;
        const bt2::Flow flow = decoder_.has_batches()
                                   ? decoder_.play_batches_before_next(input, most_records)
                                   : bt2::Flow::End;
        return flow != bt2::Flow::End ? flow : input.read([&](bt2::Message message) {
            decoder_.play_batches_until(message, input);
            chooser_.begin_message();
            decoder_.decode(message, input);
            if (const EventChooser::Fate fate = chooser_.end_message(); fate.is_kept) {
                output_.add(message, fate);
            }
            return !decoder_.has_batches();
        });
    }

    /// Settles the calls that are still undecided.
    void finish() { chooser_.finish_calls(); }
    std::vector<std::string> warnings() const { return chooser_.warnings(); }
    const events::MessageDecoder& decoder() const { return decoder_; }

private:
    Output& output_;
    EventChooser chooser_;
    events::MessageDecoder decoder_;
};

/// Roughly the kibibytes that holding an event takes.
inline std::uint64_t weight_of(const NamedEvent& event)
{
    const auto* const entry = std::get_if<events::ExpandedEntry>(&event);
    const auto* const exit = std::get_if<model::CallExit>(&event);
    return 1 + (entry  ? entry->args.size() + entry->kwargs.size()
                : exit ? exit->value.size()
                       : 0) /
                   1024;
}

} // namespace babelcall::plugin
