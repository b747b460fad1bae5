#pragma once

#include <memory>
#include <optional>

#include "events/batch_names.hpp"
#include "events/event_writer.hpp"
#include "io/progress_bar.hpp"
#include "recording/recording_source.hpp"
#include "select/event_chooser.hpp"

namespace babelcall::plugin {

/// Sends one recording. Where our own filters or views follow, it sends the batches as they are.
class RecordingIterator final : public bt2::Iterator {
public:
    RecordingIterator(const bt2::IteratorSetup& setup, const RecordingSource::Input& input,
                      const events::DecodingOptions& options, const bt2::Logger& log);

    bool can_seek_beginning() const override { return true; }
    bool can_seek_forward() const override { return true; }

private:
    /// What turns batches into events.
    struct Expansion final : EventChooser::Output {
        Expansion(const events::DecodingOptions& options, bt2::StreamWriter& output)
            : stream{output}, functions{options}
        {}

        using Output::add;
        void add(const model::Stamp& stamp, const NamedEvent& event, Undecided) override
        {
            events::send_event(stream, stamp.time, event);
        }

        bt2::StreamWriter& stream;
        events::NativeFunctions functions;
        events::BatchNames names{functions};
        EventChooser chooser{nullptr, *this};
        batch::Reader reader{chooser, names};
    };

    /// One pass over the recording.
    struct Pass {
        recording::StreamReader names;
        recording::StreamReader batches;
        std::unique_ptr<Expansion> expansion;
        /// No batch that is yet to be read has a record before this.
        std::int64_t time = 0;
        /// The latest time in any batch.
        std::int64_t latest_time = 0;
        bool has_end_note = false;
        bool is_read = false;
        std::exception_ptr failure;
    };

    bt2::Flow produce() override;
    bool seek_beginning() override;

    /// The source's own `sysroot` and `symbols` can take effect only if it names the calls itself.
    bool sends_batches() const
    {
        return downstream().decodes_batches && !options_.sources.are_given();
    }
    /// Returns false at the end.
    bool read_batch();
    void take(const batch::Event& event);
    void note_missing_end();

    const RecordingSource::Input& input_;
    const events::DecodingOptions& options_;
    model::Origin origin_;
    bt2::StreamWriter stream_;
    std::unique_ptr<Pass> pass_;
    std::optional<io::ProgressBar> progress_;
};

} // namespace babelcall::plugin
