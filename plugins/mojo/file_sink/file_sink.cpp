#include "file_sink/file_sink.hpp"

#include "base/error.hpp"

namespace babelcall::plugin {

MojoSink::MojoSink(const bt2::Setup& setup) : FileSink{setup, *this}
{
    if (const auto version = setup.params.count("version")) {
        if (*version != 3 && *version != 4) {
            throw base::Error{"Parameter `version` must be 3 or 4, not {}", *version};
        }
        version_ = static_cast<int>(*version);
    }
    if (output().terminal_width()) {
        throw base::Error{"MOJO is binary: set `path`, or redirect standard output"};
    }
}

mojo::Encoder& MojoSink::encoder(const model::Origin& origin)
{
    if (!encoder_) {
        version_ = version_.value_or(origin.format_version >= 4 ? 4 : 3);
        encoder_.emplace(output().buffer(), *version_);
    }
    return *encoder_;
}

void MojoSink::on_metadata(const model::Stamp& stamp, const model::Metadata& metadata)
{
    if (metadata.key == "mode" && !mode_) {
        mode_ = stamp.origin.mode;
    }
    has_interval_ |= metadata.key == "interval";
    has_austin_version_ |= metadata.key == "austin";
    encoder(stamp.origin).add(metadata);
    output().end_record();
}

/// --begin drops the leading metadata, without which no tool knows what the metrics are.
void MojoSink::restore_settings(const model::Origin& origin)
{
    if (!has_austin_version_ && !origin.recorder_version.empty()) {
        encoder(origin).add({"austin", origin.recorder_version});
    }
    if (!has_interval_ && origin.interval_us > 0) {
        encoder(origin).add({"interval", std::to_string(origin.interval_us)});
    }
    if (!mode_ && origin.mode != model::Mode::Unknown) {
        encoder(origin).add({"mode", model::name_of(origin.mode)});
    }
    mode_ = mode_.value_or(origin.mode);
}

void MojoSink::on_sample(const model::Stamp& stamp, const model::Sample& sample)
{
    if (!std::exchange(has_samples_, true)) {
        restore_settings(stamp.origin);
    }
    if (stamp.origin.mode != mode_) {
        throw base::Error{"One MOJO file has one mode, but the inputs have both {} and {}",
                          model::name_of(*mode_), model::name_of(stamp.origin.mode)};
    }
    encoder(stamp.origin).add(sample, stamp.time);
    output().end_record();
}

// The tasks of an earlier version are echion's, and its samples hold them too.
void MojoSink::on_task_stack(const model::Stamp& stamp, const model::TaskStack& stack)
{
    mojo::Encoder& target = encoder(stamp.origin);
    if (version_ >= 4) {
        target.add(stack, stamp.time);
    } else if (stamp.origin.format_version >= 4) {
        ++dropped_reports_;
    }
}

void MojoSink::on_task_waiters(const model::Stamp& stamp, const model::TaskWaiters& waiters)
{
    mojo::Encoder& target = encoder(stamp.origin);
    if (version_ >= 4) {
        target.add(waiters);
    } else if (stamp.origin.format_version >= 4) {
        ++dropped_reports_;
    }
}

void MojoSink::write_end()
{
    if (const std::size_t stranded = encoder({}).finish()) {
        log().warning("{} task reports were left out, since no sample of their thread follows them",
                      stranded);
    }
    if (dropped_reports_ > 0) {
        log().warning("{} task reports were left out, since MOJO version 3 has no tasks",
                      dropped_reports_);
    }
    if (!has_samples_) {
        log().warning("The input has no samples to write");
    }
}

} // namespace babelcall::plugin
