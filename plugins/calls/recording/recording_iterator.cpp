#include "recording/recording_iterator.hpp"

#include <algorithm>

#include <unistd.h>

#include "events/batch_fields.hpp"
#include "formats/recording/layout.hpp"
#include "text/clean.hpp"

namespace babelcall::plugin {
namespace {

/// The directory that the user gave to the recorder.
std::string name_of_recording(const std::filesystem::path& given)
{
    std::error_code error;
    std::filesystem::path path = (std::filesystem::absolute(given, error) / "").lexically_normal();
    path = path.parent_path();
    if (path.filename() == recording::calls_directory &&
        std::filesystem::exists(path.parent_path() / recording::events_directory, error)) {
        path = path.parent_path();
    }
    return text::clean(path.filename().native());
}

bool ends_recording(const batch::Event& event)
{
    try {
        return event.has_notes() &&
               std::ranges::count(parse_notes(event), batch::NoteKind::End, &batch::Note::kind) > 0;
    } catch (const base::Error&) {
        // Whoever reads the batch reports the fault, with its place.
        return false;
    }
}

} // namespace

RecordingIterator::RecordingIterator(const bt2::IteratorSetup& setup,
                                     const RecordingSource::Input& input,
                                     const events::DecodingOptions& options, const bt2::Logger& log)
    : Iterator{setup}, input_{input}, options_{options}, origin_{.name =
                                                                     name_of_recording(input.path),
                                                                 .states_ends = true},
      // The stream's name differs from the trace's, so that readers take its folder for the input.
      stream_{*this, origin_.name,
              text::clean((std::filesystem::path{input.path} /
                           (origin_.name == "calls" ? "batches" : "calls"))
                              .native())}
{
    stream_.set_environment(recording::id_key, input.description.id);
    stream_.set_environment(recording::command_key, input.description.command);
    if (sends_batches()) {
        events::declare_event<events::BatchFields>(stream_, {});
    } else {
        events::declare_events(stream_, std::type_identity<NamedEvent>{});
    }
    seek_beginning();
    const bool prints = downstream().may_print && io::may_reach_terminal(STDOUT_FILENO);
    if (!prints && log.shows_notes() && !log.shows_info()) {
        progress_.emplace(input.path, pass_->batches.size());
    }
}

bool RecordingIterator::seek_beginning()
{
    const auto open = [&](const char* file) {
        return recording::StreamReader{std::filesystem::path{input_.path} / file,
                                       input_.description.epoch_offset};
    };
    pass_ =
        std::make_unique<Pass>(Pass{open(recording::names_file), open(recording::batches_file)});
    if (!sends_batches()) {
        pass_->expansion = std::make_unique<Expansion>(options_, stream_);
    }
    stream_.rewind();
    return true;
}

void RecordingIterator::take(const batch::Event& event)
{
    pass_->latest_time = std::max(pass_->latest_time, event.end_time);
    if (pass_->expansion) {
        return pass_->expansion->reader.add(origin_, event);
    }
    // The stream's clock counts nanoseconds from the epoch.
    const events::BatchFields fields{event, static_cast<std::uint64_t>(event.begin_time),
                                     static_cast<std::uint64_t>(event.end_time)};
    events::send_event(stream_, 0, pass_->time, fields, {});
}

bool RecordingIterator::read_batch()
{
    Pass& pass = *pass_;
    if (pass.names.advance()) {
        pass.time = pass.names.time();
        take(pass.names.event());
        return true;
    }
    const bool has_batch = pass.batches.advance();
    pass.time = std::max(pass.time, pass.batches.time());
    if (has_batch) {
        pass.has_end_note |= ends_recording(pass.batches.event());
        take(pass.batches.event());
    } else if (!pass.has_end_note) {
        note_missing_end();
    }
    if (progress_) {
        progress_->update(pass.batches.position());
    }
    return has_batch;
}

void RecordingIterator::note_missing_end()
{
    const std::int64_t time = std::max(pass_->time, pass_->latest_time);
    std::string records;
    batch::append_note(
        records,
        {.kind = batch::NoteKind::Unrecorded,
         .text = "the rest of the run: the recorder is still at work, or was cut off"},
        time);
    take({.record_count = 1, .begin_time = time, .end_time = time, .records = records});
}

bt2::Flow RecordingIterator::produce()
{
    constexpr std::size_t most_records = 1024;
    Pass& pass = *pass_;
    stream_.begin();
    try {
        if (pass.expansion && !must_stop() &&
            !pass.expansion->reader.play_until(pass.time, most_records)) {
            return bt2::Flow::More;
        }
        if (!pass.is_read && !must_stop() && read_batch()) {
            return bt2::Flow::More;
        }
    } catch (const base::Error&) {
        pass.failure = std::current_exception();
    }
    // What has been read goes out before the end, and before an error.
    if (!std::exchange(pass.is_read, true) && !must_stop()) {
        pass.time = std::max(pass.time, pass.latest_time);
        return bt2::Flow::More;
    }
    progress_.reset();
    // The last packet's end says how long the recording went on.
    stream_.empty_packets(must_stop() ? 0 : pass.time, 1);
    stream_.end();
    if (pass.failure) {
        std::rethrow_exception(pass.failure);
    }
    return bt2::Flow::End;
}

} // namespace babelcall::plugin
