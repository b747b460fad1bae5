#include "formats/mojo/profile_reader.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "base/time.hpp"
#include "formats/mojo/binary_parser.hpp"
#include "formats/mojo/echion_parser.hpp"

namespace babelcall::mojo {

ProfileReader::ProfileReader(io::Input& input, const std::string& name, const ReadOptions& options)
    : parser_{std::make_unique<EchionParser>(
          options.make_parser ? options.make_parser(input, name, options.strict)
                              : std::make_unique<BinaryParser>(input, name, options.strict),
          input, name)},
      start_time_{options.start_time}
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
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    const io::ReadStatus status =
        std::exchange(has_unread_record_, false) ? io::ReadStatus::Data : parser_->advance();
    if (status == io::ReadStatus::Data) {
        give(parser_->current(), parser_->elapsed_us());
    }
    return status;
}

/// Returns false if the input went quiet first.
bool ProfileReader::gather_leading_metadata()
{
    constexpr std::size_t most_gathered = 32;
    try {
        while (leading_.size() < most_gathered && !(setting("mode") && setting("interval"))) {
            const io::ReadStatus status = parser_->advance();
            if (status == io::ReadStatus::Quiet) {
                return false;
            }
            if (status == io::ReadStatus::End) {
                break;
            }
            const auto* const metadata = std::get_if<Metadata>(&parser_->current());
            if (!metadata) {
                has_unread_record_ = true;
                break;
            }
            leading_.emplace_back(metadata->key, metadata->value);
        }
    } catch (const base::Error&) {
        failure_ = std::current_exception();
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
    start_time_ = std::max(start_time_, floor_ - elapsed);
    time_ = std::min(base::saturating_add(start_time_, elapsed), base::latest_time);
}

} // namespace babelcall::mojo
