#include "formats/austin_text/text_parser.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include <absl/strings/ascii.h>

#include "formats/kinds/file_kind.hpp"
#include "formats/mojo/bad_data.hpp"
#include "formats/mojo/limits.hpp"
#include "text/clean.hpp"
#include "text/escape.hpp"

namespace babelcall::austin_text {
namespace {

using model::Mode;

constexpr std::string_view mode_advice = R"(set the parameter `mode` to "wall", "cpu" or "memory")";

std::int64_t kib_to_bytes(std::int64_t kib)
{
    constexpr std::int64_t greatest = std::numeric_limits<std::int64_t>::max() / 1024;
    return std::clamp(kib, -greatest, greatest) * 1024;
}

} // namespace

TextParser::TextParser(io::Input& input, std::string name, bool strict, Mode mode)
    : name_{std::move(name)}, is_strict_{strict}, default_mode_{mode}, text_{input,
                                                                             io::find_utf16_decoder,
                                                                             name_}
{}

io::ReadStatus TextParser::advance()
{
    // austinp puts every mapped file in its header.
    constexpr std::size_t most_header_bytes = std::size_t{1} << 20;
    while (!has_ended_ && !sample_ &&
           (metadata_.empty() || (is_in_header_ && header_bytes_ < most_header_bytes))) {
        try {
            if (read_line() == io::ReadStatus::Quiet) {
                return io::ReadStatus::Quiet;
            }
        } catch (const mojo::BadData& error) {
            failure_ = std::make_exception_ptr(
                base::Error{"`{}`, line {}: {}", name_, line_number_, error.what()});
        } catch (const base::Error&) {
            failure_ = std::current_exception();
        }
        has_ended_ = has_ended_ || failure_;
    }
    if (!metadata_.empty() && !is_foreign_) {
        given_metadata_ = std::move(metadata_.front());
        metadata_.pop_front();
        current_ = model::Metadata{given_metadata_.first, given_metadata_.second};
        return io::ReadStatus::Data;
    }
    if (sample_) {
        if (mode_ == Mode::Memory) {
            clock_.advance_by_interval(sample_->pid, std::max<std::int64_t>(interval_us_, 1));
        } else {
            clock_.advance(*sample_);
        }
        current_ = *sample_;
        sample_.reset();
        return io::ReadStatus::Data;
    }
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    return io::ReadStatus::End;
}

io::ReadStatus TextParser::read_line()
{
    Line line;
    ++line_number_;
    const io::ReadStatus status = lines_.next(line);
    if (status == io::ReadStatus::Data) {
        parse_line(line);
        return status;
    }
    line_number_ = status == io::ReadStatus::Restarted ? 0 : line_number_ - 1;
    if (status == io::ReadStatus::Quiet && text_.is_stopped()) {
        has_ended_ = true;
        return io::ReadStatus::End;
    }
    if (status == io::ReadStatus::End) {
        has_ended_ = true;
        check_not_foreign();
        if (is_strict_ && text_.was_cut_short()) {
            note_cut();
        }
    }
    return status;
}

void TextParser::parse_line(const Line& line)
{
    const std::string_view text = trim(line.text);
    if (text.empty()) {
        return;
    }
    // Austin ends every line, so the number at the end of an unended sample may lack digits.
    const auto metadata = parse_metadata(text);
    const bool may_lack_digits = !metadata && text.starts_with('P') && line.text.ends_with(text) &&
                                 absl::ascii_isdigit(static_cast<unsigned char>(text.back()));
    if (!line.is_ended && (may_lack_digits || text_.was_cut_short())) {
        return note_cut();
    }
    if (metadata ? add_metadata(*metadata) : add_sample(text)) {
        return;
    }
    if (!line.is_ended && is_recognised_ && (text.starts_with('P') || text.starts_with('#'))) {
        return note_cut();
    }
    // Output without a line end can come before a sample.
    const std::size_t later = find_later_sample(text);
    if (later != std::string_view::npos && !is_strict_) {
        add_sample(text.substr(later));
    }
    skip_line(text);
}

bool TextParser::add_metadata(const model::Metadata& metadata)
{
    if (metadata.key.size() + metadata.value.size() > mojo::limits::string_bytes) {
        return false;
    }
    std::string key{metadata.key};
    std::string value = text::clean(metadata.value);
    absl::AsciiStrToLower(&key);
    if (key == "mode") {
        absl::AsciiStrToLower(&value);
        if (model::parse_mode(value) == Mode::Unknown) {
            return false;
        }
        mode_ = model::parse_mode(value);
        is_mode_assumed_ = false;
        is_in_header_ = true;
    } else if (key == "interval") {
        std::from_chars(value.data(), value.data() + value.size(), interval_us_);
    }
    is_recognised_ |= key == "mode" || key == "austin";
    header_bytes_ += sizeof(given_metadata_) + key.size() + value.size();
    metadata_.emplace_back(std::move(key), std::move(value));
    return true;
}

bool TextParser::add_sample(std::string_view text)
{
    const auto line = parse_sample(text);
    // Austin had no header while it wrote `Thread 7`, so after one that is the program's output.
    if (!line || (line->is_before_austin_2 && is_recognised_ && !is_headerless_)) {
        return false;
    }
    auto sample = stacks_.parse(*line);
    if (stacks_.bytes() + clock_.bytes() > mojo::limits::table_bytes) {
        throw mojo::BadData{"its frames, strings and threads are over the limit of {} MiB",
                            mojo::limits::table_bytes >> 20};
    }
    if (!sample) {
        return false;
    }
    if (is_in_header_ && !settle_mode(*line)) {
        return false;
    }
    if (is_mode_assumed_ && line->metric < 0) {
        throw mojo::BadData{"a time cannot be negative, and no header gives the mode; {}",
                            mode_advice};
    }
    if (line->is_full != (mode_ == Mode::Full)) {
        return false;
    }
    set_metrics(*line, *sample);
    sample_ = sample;
    return true;
}

/// Called for the first sample after a header. Returns false if the line is none after all.
bool TextParser::settle_mode(const SampleLine& first)
{
    const Mode declared = mode_;
    if (declared == Mode::Unknown && first.may_be_prose()) {
        return false;
    }
    is_recognised_ = true;
    if (declared == Mode::Unknown) {
        mode_ = first.is_full ? Mode::Full : default_mode_;
    }
    if (mode_ == Mode::Unknown) {
        // These versions wrote no header, so none has been lost.
        if (first.iid || (!first.stack.empty() && !is_before_austin_3(first.stack))) {
            throw mojo::BadData{"no `# mode:` line says whether the numbers are times or bytes; {}",
                                mode_advice};
        }
        mode_ = Mode::Wall;
        is_mode_assumed_ = true;
    }
    // Of a full profile, mojo2austin keeps the wall time alone.
    if (mode_ == Mode::Full && !first.is_full) {
        mode_ = Mode::Wall;
    }
    if (mode_ != declared) {
        const auto is_mode = [](const auto& pair) { return pair.first == "mode"; };
        const auto last = std::find_if(metadata_.rbegin(), metadata_.rend(), is_mode);
        if (last == metadata_.rend()) {
            metadata_.emplace_back("mode", model::name_of(mode_));
        } else {
            last->second = model::name_of(mode_);
        }
    }
    if (!std::exchange(has_sample_, true)) {
        version_ = first.iid ? 3 : 2;
        is_headerless_ = declared == Mode::Unknown;
    }
    is_in_header_ = false;
    header_bytes_ = 0;
    return true;
}

void TextParser::set_metrics(const SampleLine& line, model::Sample& sample) const
{
    const std::int64_t memory = mode_ == Mode::Memory ? line.metric : line.memory;
    sample.memory_bytes = line.is_before_austin_2 ? kib_to_bytes(memory) : memory;
    sample.time_us = mode_ == Mode::Memory ? 0 : line.metric;
    sample.idle |= line.idle;
}

void TextParser::skip_line(std::string_view text)
{
    constexpr std::size_t kept_bytes = 256;
    if (skipped_lines_++ == 0) {
        first_skipped_number_ = line_number_;
        first_skipped_text_ = text.substr(0, kept_bytes);
    }
    folded_lines_ += !is_recognised_ && is_folded_stack(text) ? 1 : 0;
    // Neither a folded file nor a binary one is worth reading to its end.
    constexpr std::uint64_t enough_folded_lines = 1000;
    if (folded_lines_ == enough_folded_lines || (is_strict_ && folded_lines_ > 0) ||
        (skipped_lines_ == 1 && kinds::guess_kind(text) == kinds::FileKind::Mojo)) {
        check_not_foreign();
    }
    if (is_strict_) {
        throw mojo::BadData{"not a sample: `{}`", text::excerpt(text)};
    }
}

void TextParser::note_cut()
{
    if (is_strict_) {
        throw mojo::BadData{"the file was cut short"};
    }
    cut_at_line_ = line_number_;
}

void TextParser::check_not_foreign()
{
    if (is_recognised_ || skipped_lines_ == 0) {
        return;
    }
    is_foreign_ = true;
    if (2 * folded_lines_ >= skipped_lines_) {
        throw base::Error{"`{}` holds folded stacks, as py-spy, perf and the flame graph tools "
                          "write. They have no time and no unit, so they cannot become a trace; "
                          "speedscope and flamegraph.pl draw them",
                          name_};
    }
    throw base::Error{"`{}` holds no sample in Austin's text: it looks like {}", name_,
                      kinds::describe_content(first_skipped_text_)};
}

std::vector<std::string> TextParser::warnings() const
{
    std::vector<std::string> found;
    if (is_mode_assumed_ && !failure_) {
        found.push_back(fmt::format("`{}` has no header, so its numbers were taken for wall time. "
                                    "To say what they are, {}",
                                    name_, mode_advice));
    }
    if (skipped_lines_ > 0 && !is_strict_ && !is_foreign_) {
        const bool is_one = skipped_lines_ == 1;
        found.push_back(fmt::format(
            "`{}` has {} {} skipped. The first is line {}: `{}`", name_, skipped_lines_,
            is_one ? "line that is not a sample, and was" : "lines that are not samples, and were",
            first_skipped_number_, text::excerpt(first_skipped_text_)));
    }
    if (cut_at_line_ > 0) {
        found.push_back(fmt::format("`{}` was cut short in line {}; every whole sample was read",
                                    name_, cut_at_line_));
    }
    return found;
}

} // namespace babelcall::austin_text
