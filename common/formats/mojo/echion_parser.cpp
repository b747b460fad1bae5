#include "formats/mojo/echion_parser.hpp"

#include <utility>

#include "formats/mojo/bad_data.hpp"

namespace babelcall::mojo {

io::ReadStatus EchionParser::advance()
{
    while (next_released_ == released_.size()) {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        released_.clear();
        next_released_ = 0;
        current_ = nullptr;
        try {
            const io::ReadStatus status = read_record();
            if (current_ || (status != io::ReadStatus::Data && released_.empty())) {
                return status;
            }
        } catch (const BadData& error) {
            failure_ = std::make_exception_ptr(base::Error{"`{}`, {} µs into the recording: {}",
                                                           name_, elapsed_us_, error.what()});
            reports_.clear();
            release_sample(false);
        } catch (const base::Error&) {
            failure_ = std::current_exception();
            release_sample(false);
        }
    }
    current_ = &released_[next_released_++];
    return io::ReadStatus::Data;
}

/// Sets `current_` if the inner parser's record passes through.
io::ReadStatus EchionParser::read_record()
{
    const io::ReadStatus status =
        std::exchange(has_unread_record_, false) ? io::ReadStatus::Data : inner_->advance();
    if (status == io::ReadStatus::End) {
        // The tasks that a damaged last round lacks have not gone.
        release_sample(!input_.is_stopped() && !input_.was_cut_short() && warnings().empty());
    }
    if (status != io::ReadStatus::Data) {
        return status;
    }
    const Record& record = inner_->current();
    const auto* const sample = std::get_if<Sample>(&record);
    if (sample && held_) {
        has_unread_record_ = true;
        release_sample(sample->pid != held_->pid || inner_->elapsed_us() != elapsed_us_);
        return status;
    }
    elapsed_us_ = inner_->elapsed_us();
    if (const auto* const metadata = std::get_if<Metadata>(&record)) {
        note(*metadata);
    }
    if (!sample || !hold(*sample)) {
        current_ = &record;
    }
    return status;
}

void EchionParser::note(const Metadata& metadata)
{
    // echion 0.2 does not name itself, but Austin always does.
    if (metadata.key == "austin" || metadata.key == "sampler") {
        is_by_austin_ = metadata.value != "echion";
    } else if (metadata.key == "mode") {
        shows_waiting_tasks_ = model::parse_mode(metadata.value) == Mode::Wall;
    }
}

bool EchionParser::hold(const Sample& sample)
{
    if (is_by_austin_ || !shows_waiting_tasks_ || version() >= 4) {
        return false;
    }
    tasks_.add(sample, reports_);
    if (!tasks_.has_tasks(sample.pid)) {
        return false;
    }
    held_frames_.assign(sample.frames.begin(), sample.frames.end());
    held_ = sample;
    held_->frames = held_frames_;
    return true;
}

void EchionParser::release_sample(bool ends_round)
{
    if (held_) {
        if (ends_round) {
            tasks_.end_round(held_->pid, reports_);
        }
        reports_.move_to(released_);
        released_.emplace_back(*held_);
        held_.reset();
    }
}

} // namespace babelcall::mojo
