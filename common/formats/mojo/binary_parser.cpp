#include "formats/mojo/binary_parser.hpp"

#include <algorithm>

#include "formats/mojo/bad_data.hpp"

namespace babelcall::mojo {

BinaryParser::BinaryParser(io::Input& input, std::string name, bool strict)
    : input_{input}, name_{std::move(name)}, is_strict_{strict}, scanner_{input}
{}

io::ReadStatus BinaryParser::advance()
{
    std::vector<Record>& records = decoder_.records();
    if (next_record_ == records.size()) {
        records.clear();
        next_record_ = 0;
        decode();
    }
    if (!records.empty()) {
        current_ = &records[next_record_++];
        return io::ReadStatus::Data;
    }
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    return has_ended_ ? io::ReadStatus::End : io::ReadStatus::Quiet;
}

void BinaryParser::decode()
{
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
}

void BinaryParser::read_events()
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

void BinaryParser::end_file(bool is_inside_event)
{
    const bool is_cut = !decoder_.end_file() || is_inside_event;
    if (is_strict_ && (is_cut || input_.was_cut_short())) {
        throw BadData{"the file was cut short"};
    }
    if (is_cut) {
        warnings_.push_back(
            fmt::format("`{}` was cut short at byte {}; every whole sample was read", name_,
                        scanner_.offset()));
    }
}

} // namespace babelcall::mojo
