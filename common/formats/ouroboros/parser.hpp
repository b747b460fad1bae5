#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "formats/ouroboros/record_builder.hpp"
#include "io/input.hpp"

namespace babelcall::ouroboros {

/// The records of some consecutive lines, and what followed them.
struct ParsedBlock {
    std::vector<ParsedRecord> records;
    /// Holds their text.
    std::shared_ptr<TextBlock> block;
    io::ReadStatus status = io::ReadStatus::Data;
    /// Set, with `status` at End, if the input cannot be read any further.
    std::exception_ptr failure;
    /// At the end: the input holds something, but no record. `failure` says what it is.
    bool is_foreign = false;
};

/// Turns the text of a `debug.info` into records, in file order. No line but a blank one is lost.
class Parser {
public:
    /// `name` is for error messages.
    Parser(io::Input& text, std::string name, TimeReader times);

    void read(ParsedBlock& batch);

private:
    void parse_lines(std::string_view lines);
    void parse_usual_lines(std::string_view& lines);
    void parse_line(std::string_view line);
    void salvage(std::string_view line, std::string_view reason);
    /// These two return why the text is not a JSON object, or nothing.
    std::string_view parse_object(std::string_view text);
    std::string_view parse_repaired(std::string_view text);
    void add_record(std::string_view text);
    void note_head(std::string_view lines);
    void check_end();

    LineSplitter splitter_;
    std::string name_;
    TimeReader times_;
    Fields fields_;
    ParsedBlock* batch_ = nullptr;

    /// Of the line being parsed.
    std::uint64_t line_ = 1;
    std::uint64_t offset_ = 0;
    /// The start of the input, to tell what it is if it is not ours.
    std::string head_;
    bool has_record_ = false;
    bool has_entry_ = false;
    /// The first entry whose time could not be read.
    std::optional<std::pair<std::uint64_t, std::string_view>> first_bad_time_;
};

} // namespace babelcall::ouroboros
