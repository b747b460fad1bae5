#include "formats/mojo/profile_reader.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "base/time.hpp"
#include "formats/mojo/bad_data.hpp"

namespace babelcall::mojo {

ProfileReader::ProfileReader(io::Input& input, std::string name, const ReadOptions& options)
    : input_{input}, name_{std::move(name)}, options_{options}, scanner_{input}
{}

io::ReadStatus ProfileReader::advance()
{
    if (!has_gathered_ && !gather_leading_metadata()) {
        return io::ReadStatus::Quiet;
    }
    if (next_leading_ < leading_.size()) {
        const auto& [key, value] = leading_[next_leading_++];
        give(Metadata{key, value}, 0);
        return io::ReadStatus::Data;
    }
    const io::ReadStatus status = decode();
    if (status == io::ReadStatus::Data) {
        give(decoder_.records()[next_record_++], decoder_.now());
    } else if (status == io::ReadStatus::End && failure_) {
        std::rethrow_exception(failure_);
    }
    return status;
}

/// Returns false if the input went quiet first.
bool ProfileReader::gather_leading_metadata()
{
    constexpr std::size_t most_gathered = 32;
    while (leading_.size() < most_gathered && !(setting("mode") && setting("interval"))) {
        const io::ReadStatus status = decode();
        if (status == io::ReadStatus::Quiet) {
            return false;
        }
        const auto* const metadata = status == io::ReadStatus::Data
                                         ? std::get_if<Metadata>(&decoder_.records()[next_record_])
                                         : nullptr;
        if (!metadata) {
            break;
        }
        leading_.emplace_back(metadata->key, metadata->value);
        ++next_record_;
    }
    has_gathered_ = true;
    return true;
}

std::optional<std::string> ProfileReader::setting(std::string_view key) const
{
    const auto found = std::find_if(leading_.begin(), leading_.end(),
                                    [&](const auto& pair) { return pair.first == key; });
    return found == leading_.end() ? std::nullopt : std::optional{found->second};
}

void ProfileReader::give(const Record& record, std::int64_t elapsed_us)
{
    current_ = record;
    const std::int64_t elapsed = elapsed_us * base::ns_per_us;
    // After a skip, the whole profile moves, so that samples keep their distances.
    options_.start_time = std::max(options_.start_time, floor_ - elapsed);
    time_ = std::min(base::saturating_add(options_.start_time, elapsed), base::latest_time);
}

/// Gives Data when the decoder has a record at `next_record_`.
io::ReadStatus ProfileReader::decode()
{
    std::vector<Record>& records = decoder_.records();
    if (next_record_ < records.size()) {
        return io::ReadStatus::Data;
    }
    records.clear();
    next_record_ = 0;
    try {
        read_events();
    } catch (const BadData& error) {
        failure_ = std::make_exception_ptr(
            base::Error{"`{}`, byte {}: {}", name_, scanner_.offset(), error.what()});
    } catch (const base::Error&) {
        failure_ = std::current_exception();
    }
    if (failure_ && !std::exchange(has_ended_, true)) {
        decoder_.end_file();
    }
    version_ = std::max(version_, scanner_.version());
    return !records.empty() ? io::ReadStatus::Data
           : has_ended_     ? io::ReadStatus::End
                            : io::ReadStatus::Quiet;
}

void ProfileReader::read_events()
{
    while (!has_ended_ && decoder_.records().empty()) {
        const io::ReadStatus status = has_event_ ? io::ReadStatus::Data : scanner_.next(event_);
        if (status == io::ReadStatus::Data) {
            has_event_ = !decoder_.apply(event_, scanner_.version());
            quiet_since_.reset();
        } else if (status == io::ReadStatus::Quiet && input_.is_stopped()) {
            has_ended_ = true;
            decoder_.end_file();
        } else if (status == io::ReadStatus::Quiet) {
            // Only the next sample shows for sure that one has ended, but it may be long in coming.
            quiet_since_ = quiet_since_.value_or(Clock::now());
            if (Clock::now() - *quiet_since_ > std::chrono::milliseconds{300} &&
                !scanner_.is_inside_event()) {
                decoder_.flush();
            }
            return;
        } else if (status == io::ReadStatus::Restarted) {
            decoder_.end_file();
        } else {
            has_ended_ = true;
            end_file(scanner_.is_inside_event() || scanner_.version() == 0);
        }
    }
}

void ProfileReader::end_file(bool is_inside_event)
{
    const bool is_cut = !decoder_.end_file() || is_inside_event;
    if (options_.strict && (is_cut || input_.was_cut_short())) {
        throw BadData{"the file was cut short"};
    }
    if (is_cut) {
        warnings_.push_back(
            fmt::format("`{}` was cut short at byte {}; every whole sample was read", name_,
                        scanner_.offset()));
    }
}

} // namespace babelcall::mojo
