#include "formats/ouroboros/parser.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "formats/kinds/file_kind.hpp"
#include "formats/ouroboros/field_extractor.hpp"
#include "formats/ouroboros/json_repair.hpp"
#include "formats/ouroboros/limits.hpp"
#include "formats/ouroboros/locale_numbers.hpp"
#include "text/clean.hpp"

namespace babelcall::ouroboros {
namespace {

static_assert(TextBlock::padding >= simdjson::SIMDJSON_PADDING);

constexpr auto npos = std::string_view::npos;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
/// simdjson needs several times a text's size, so longer runs of lines are parsed one by one.
constexpr std::size_t greatest_run = std::size_t{128} * 1024;

/// The length of the terminal code that starts a text, if it sets a colour, erases the rest of the
/// line, or is the `ESC ( B` of `tput sgr0`.
std::size_t colour_code_length(std::string_view text)
{
    if (!text.starts_with("\x1b[")) {
        return text.starts_with("\x1b(B") ? 3 : 0;
    }
    const std::size_t last = text.find_first_not_of("0123456789;:", 2);
    return last != npos && (text[last] == 'm' || text[last] == 'K') ? last + 1 : 0;
}

std::string_view without_last_colour_code(std::string_view text)
{
    if (text.ends_with('}')) {
        return text;
    }
    const std::size_t start = text.rfind('\x1b');
    const bool is_last =
        start != npos && start + colour_code_length(text.substr(start)) == text.size();
    return is_last ? text.substr(0, start) : text;
}

/// Removes spaces and colour codes from both ends.
std::string_view trim(std::string_view text)
{
    constexpr std::string_view space = " \t\r";
    for (std::size_t size = npos; size != text.size();) {
        size = text.size();
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(space)));
        text.remove_prefix(colour_code_length(text));
    }
    for (std::size_t size = npos; size != text.size();) {
        size = text.size();
        text = without_last_colour_code(text.substr(0, text.find_last_not_of(space) + 1));
    }
    return text;
}

/// Text with U+FFFD in it may need cleaning, though it is valid.
bool has_replacement_character(std::string_view text)
{
    return text.find(text::replacement_character) != npos;
}

/// Whether this is what syslog or a console puts before a line, and not a torn record.
bool is_log_prefix(std::string_view text)
{
    return text.find_first_of(std::string_view{"{\0", 2}) == npos && text.find("\":") == npos &&
           (std::string_view{" \t:]>|"}.find(text.back()) != npos ||
            without_last_colour_code(text) != text);
}

bool is_of_known_kind(const Record& record)
{
    return !std::holds_alternative<Other>(record) && !std::holds_alternative<Malformed>(record);
}

/// Newer versions of simdjson have a code of its own for an integer beyond 64 bits.
template <typename Code>
bool is_number_error(Code error)
{
    if constexpr (requires { Code::BIGINT_ERROR; }) {
        if (error == Code::BIGINT_ERROR) {
            return true;
        }
    }
    return error == Code::NUMBER_ERROR;
}

struct Json {
    Json()
    {
        if (validator.allocate(0, limits::json_depth + 1)) {
            throw std::bad_alloc{};
        }
#ifdef SIMDJSON_THREADS_ENABLED
        runs.threaded = false;
#endif
    }

    simdjson::ondemand::parser runs;
    simdjson::ondemand::parser lines;
    simdjson::dom::parser validator;
};

/// Their buffers are large and hold nothing between two calls, so all inputs share them.
Json& json_parsers()
{
    thread_local Json parsers;
    return parsers;
}

} // namespace

Parser::Parser(io::Input& text, std::string name, TimeReader times)
    : splitter_{text}, name_{std::move(name)}, times_{std::move(times)}
{}

void Parser::read(ParsedBlock& batch)
{
    batch_ = &batch;
    batch.records.clear();
    batch.block.reset();
    try {
        std::string_view lines;
        try {
            batch.status = splitter_.next(lines);
        } catch (const std::length_error&) {
            throw base::Error{"`{}`, line {}: the line is over the limit of {} MiB", name_, line_,
                              limits::line_bytes >> 20};
        }
        batch.block = splitter_.block();
        note_head(lines);
        parse_lines(lines);
        if (batch.status == io::ReadStatus::Restarted) {
            line_ = 1;
        } else if (batch.status == io::ReadStatus::End) {
            check_end();
        }
    } catch (...) {
        batch.status = io::ReadStatus::End;
        batch.failure = std::current_exception();
    }
}

void Parser::note_head(std::string_view lines)
{
    constexpr std::size_t head_size = 256;
    if (head_.size() == head_size || has_record_) {
        return;
    }
    if (head_.empty()) {
        lines.remove_prefix(std::min(lines.size(), lines.find_first_not_of(" \t\r\n\xef\xbb\xbf")));
    }
    head_ += lines.substr(0, head_size - head_.size());
    const kinds::FileKind kind = kinds::guess_kind(head_);
    // Some lines of these might pass for records, and the rest be lost.
    if (kind == kinds::FileKind::JsonArray || kind == kinds::FileKind::PrettyJson ||
        kind == kinds::FileKind::Mojo) {
        check_end();
    }
}

void Parser::check_end()
{
    if (first_bad_time_ && !has_entry_) {
        throw base::Error{"`{}`, line {}: {}", name_, first_bad_time_->first,
                          first_bad_time_->second};
    }
    if (!has_record_ && !head_.empty()) {
        batch_->is_foreign = true;
        throw base::Error{"`{}` holds no Ouroboros record: it looks like {}", name_,
                          kinds::describe_content(head_)};
    }
}

void Parser::parse_lines(std::string_view lines)
{
    if (!lines.empty() && lines.size() <= greatest_run && !has_replacement_character(lines)) {
        parse_usual_lines(lines);
    }
    while (!lines.empty()) {
        const std::size_t length = lines.find('\n');
        parse_line(lines.substr(0, length));
        lines.remove_prefix(length + 1);
        offset_ += length + 1;
        ++line_;
    }
}

/// The fast path: one pass of simdjson over many lines. It stops at the first unusual one.
void Parser::parse_usual_lines(std::string_view& lines)
{
    const char* const start = lines.data();
    simdjson::ondemand::document_stream documents;
    if (json_parsers().runs.iterate_many(start, lines.size(), greatest_run).get(documents)) {
        return;
    }
    const char* next_escape = start;
    for (auto next = documents.begin(); next != documents.end(); ++next) {
        auto document = *next;
        if (document.error() || !lines.starts_with('{') ||
            start + next.current_index() != lines.data()) {
            return;
        }
        const std::size_t length = lines.find('\n');
        const std::string_view text = lines.substr(0, length - (lines[length - 1] == '\r' ? 1 : 0));
        if (next_escape <= lines.data()) {
            next_escape = lines.data() + std::min(lines.find('\\'), lines.size());
        }
        FieldExtractor extractor{FieldExtractor::Source::Raw, text, *batch_->block,
                                 next_escape < text.data() + text.size()};
        if (!extractor.extract(document.value_unsafe(), fields_)) {
            return;
        }
        add_record(text);
        if (!is_of_known_kind(batch_->records.back().record)) {
            // Its numbers are unchecked, so it may not even be JSON.
            batch_->records.pop_back();
            return;
        }
        lines.remove_prefix(length + 1);
        offset_ += length + 1;
        ++line_;
    }
}

void Parser::parse_line(std::string_view line)
{
    // Joined files have a mark at each seam.
    line = trim(line.substr(line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
    if (line.empty()) {
        return;
    }
    const std::string_view reason = line[0] == '{' ? parse_object(line) : "not a JSON object";
    if (!reason.empty()) {
        salvage(line, reason);
    }
}

/// Reads the whole records that end a line which is not one JSON object.
void Parser::salvage(std::string_view line, std::string_view reason)
{
    auto& records = batch_->records;
    const auto first = static_cast<std::ptrdiff_t>(records.size());
    std::string_view rest = line;
    while (!rest.empty()) {
        const std::string_view candidate = rest.substr(0, rest.find_last_not_of(" \t\r") + 1);
        const std::size_t start = find_last_object(candidate);
        if (start == npos || candidate.size() - start == line.size() ||
            !parse_object(candidate.substr(start)).empty()) {
            break;
        }
        if (!fields_.has(Key::P)) {
            records.pop_back();
            break;
        }
        rest = rest.substr(0, start);
    }
    const auto found = static_cast<std::ptrdiff_t>(records.size()) - first;
    if (found != 1 || rest.empty() || !is_log_prefix(rest)) {
        records.push_back(
            {Malformed{line_, reason, batch_->block->keep(text::clean(line))}, {}, offset_});
    }
    std::reverse(records.begin() + first, records.end());
}

std::string_view Parser::parse_object(std::string_view text)
{
    simdjson::ondemand::document document;
    if (!has_replacement_character(text) &&
        !json_parsers()
             .lines.iterate(text.data(), text.size(), text.size() + TextBlock::padding)
             .get(document) &&
        FieldExtractor{FieldExtractor::Source::Raw, text, *batch_->block}.extract(document,
                                                                                  fields_)) {
        add_record(text);
        if (is_of_known_kind(batch_->records.back().record)) {
            return {};
        }
        batch_->records.pop_back();
    }
    return parse_repaired(text);
}

std::string_view Parser::parse_repaired(std::string_view text)
{
    std::string json = repair_json(with_decimal_point(std::string{text}));
    const std::size_t size = json.size();
    json.resize(size + TextBlock::padding, ' ');
    auto error = json_parsers().validator.parse(json.data(), size, false).error();
    if (is_number_error(error)) {
        error = json_parsers().validator.parse(shorten_numbers(json)).error();
    }
    switch (error) {
    case simdjson::SUCCESS:
        break;
    case simdjson::MEMALLOC:
        throw std::bad_alloc{};
    case simdjson::DEPTH_ERROR:
        static_assert(limits::json_depth == 256);
        return "JSON nested deeper than the limit of 256";
    default:
        return text.ends_with('}') ? "invalid JSON" : "unfinished JSON";
    }
    simdjson::ondemand::document document =
        json_parsers().lines.iterate(json.data(), size, json.size());
    FieldExtractor{FieldExtractor::Source::Repaired, {json.data(), size}, *batch_->block}.extract(
        document, fields_);
    add_record(text);
    return {};
}

void Parser::add_record(std::string_view text)
{
    // Starting from the smallest kind of record saves clearing a large one.
    ParsedRecord& parsed = batch_->records.emplace_back(Other{}, RecordedTime{}, offset_);
    build_record(fields_, line_, times_, *batch_->block, parsed);
    if (auto* const other = std::get_if<Other>(&parsed.record)) {
        other->text = batch_->block->keep(text::clean(text));
        has_record_ |= fields_.has(Key::P);
        return;
    }
    has_record_ = true;
    has_entry_ |= std::holds_alternative<CallEntry>(parsed.record);
    if (auto* const malformed = std::get_if<Malformed>(&parsed.record)) {
        malformed->text = batch_->block->keep(text::clean(text));
        if (!first_bad_time_ &&
            (malformed->reason == unreadable_time || malformed->reason == time_out_of_range)) {
            first_bad_time_ = {line_, malformed->reason};
        }
    }
}

} // namespace babelcall::ouroboros
