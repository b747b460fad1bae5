#include "profile_format.hpp"

#include <charconv>

#include <absl/time/clock.h>
#include <sys/stat.h>

#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "base/time.hpp"
#include "components/reader_cursor.hpp"
#include "events/event_writer.hpp"
#include "io/decoded_input.hpp"
#include "io/file_input.hpp"
#include "text/dates.hpp"

namespace babelcall::plugin {
namespace {

class ProfileCursor final : public components::ReaderCursor<mojo::ProfileReader> {
public:
    ProfileCursor(io::Input& input, const std::string& path, const mojo::ReadOptions& options,
                  events::FrameForm form, bool is_dated_by_file)
        : ReaderCursor{input, path, options}, form_{form}, is_dated_by_file_{is_dated_by_file}
    {}

    void declare(bt2::StreamWriter& stream) const override
    {
        events::declare_events(stream, std::type_identity<mojo::Record>{}, form_);
        if (form_ == events::FrameForm::Ids) {
            events::declare_event<model::Frame>(stream, form_);
        }
        namespace environment = events::environment;
        stream.set_environment(environment::mojo_version, reader().version());
        if (is_dated_by_file_) {
            stream.set_environment(environment::date_source, "mtime");
        }
        for (const auto& [name, key] : {std::pair{environment::mojo_mode, "mode"},
                                        std::pair{environment::mojo_interval, "interval"},
                                        std::pair{environment::mojo_austin, "austin"}}) {
            if (const auto value = reader().setting(key)) {
                stream.set_environment(name, *value);
            }
        }
    }

    void send(bt2::StreamWriter& stream) override
    {
        if (form_ == events::FrameForm::Ids) {
            if (const auto* const sample = std::get_if<model::Sample>(&current())) {
                define(stream, sample->frames);
            } else if (const auto* const task = std::get_if<model::TaskStack>(&current())) {
                define(stream, task->frames);
            }
        }
        events::send_event(stream, time(), current(), form_);
    }

private:
    void define(bt2::StreamWriter& stream, model::Frames frames)
    {
        constexpr std::size_t frame_class = std::variant_size_v<mojo::Record>;
        for (const model::Frame* const frame : frames) {
            if (frame->id >= is_defined_.size()) {
                is_defined_.resize(std::size_t{frame->id} + 1);
            }
            if (!is_defined_[frame->id]) {
                is_defined_[frame->id] = true;
                events::send_event(stream, frame_class, time(), *frame, form_);
            }
        }
    }

    events::FrameForm form_;
    bool is_dated_by_file_;
    std::vector<bool> is_defined_;
};

/// In nanoseconds. The `duration` trailer is best, but a killed Austin writes none.
std::int64_t length_of_recording(const std::string& path, const mojo::MakeParser& make_parser)
{
    io::FileInput file{path, false};
    io::DecodedInput decompressed{file, io::find_decompressor, path};
    mojo::ProfileReader reader{decompressed, path, {.make_parser = make_parser}};
    std::int64_t duration_us = 0;
    try {
        while (reader.advance() != io::ReadStatus::End) {
            const auto* const metadata = std::get_if<model::Metadata>(&reader.current());
            if (metadata && metadata->key == "duration") {
                const std::string_view text = metadata->value;
                std::from_chars(text.data(), text.data() + text.size(), duration_us);
            }
        }
    } catch (const base::Error&) {
        // The reading proper reports it.
    }
    duration_us = std::clamp<std::int64_t>(duration_us, 0, base::latest_time / base::ns_per_us);
    return std::max(duration_us * base::ns_per_us, reader.time());
}

/// Austin last wrote the file as the recording ended. What is not on disk yet starts now.
std::int64_t start_from_mtime(const std::string& path, const mojo::MakeParser& make_parser)
{
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
        return absl::GetCurrentTimeNanos();
    }
    const std::int64_t end = absl::ToUnixNanos(absl::TimeFromTimespec(status.st_mtim));
    return std::max<std::int64_t>(
        base::saturating_add(end, -length_of_recording(path, make_parser)), 0);
}

} // namespace

ProfileFormat::ProfileFormat(const bt2::Params& params, mojo::MakeParser make_parser)
    : options_{.strict = params.flag("strict"), .make_parser = std::move(make_parser)},
      form_{params.choice<events::FrameForm>("frames")}
{
    const auto start = params.string("start-time");
    has_start_time_ = start.has_value();
    starts_from_mtime_ = start == "mtime";
    if (start && !starts_from_mtime_) {
        options_.start_time = text::parse_instant("start-time", *start, text::TimeZone::local());
    }
}

std::unique_ptr<components::RecordCursor>
ProfileFormat::open(io::Input& input, const std::string& path,
                    const bt2::Downstream& downstream) const
{
    mojo::ReadOptions options = options_;
    const bool needs_date = !has_start_time_ && downstream.has_dated_neighbour;
    if (starts_from_mtime_ || needs_date) {
        options.start_time = start_from_mtime(path, options.make_parser);
    }
    // Ids take half the time, where nothing can see them or drop their definitions.
    const events::FrameForm form = form_.value_or(
        downstream.wants_only_records ? events::FrameForm::Ids : events::FrameForm::Inline);
    return std::make_unique<ProfileCursor>(input, path, options, form, needs_date);
}

} // namespace babelcall::plugin
