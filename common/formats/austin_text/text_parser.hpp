#pragma once

#include <deque>
#include <exception>
#include <optional>
#include <string>

#include "formats/austin_text/line_reader.hpp"
#include "formats/austin_text/stack_parser.hpp"
#include "formats/mojo/profile_parser.hpp"
#include "formats/mojo/round_clock.hpp"
#include "io/decoded_input.hpp"

namespace babelcall::austin_text {

/// Reads the text that Austin, mojo2austin and echion write, as the records of the same profile in
/// MOJO.
class TextParser final : public mojo::ProfileParser {
public:
    /// `name` is for messages. With `strict`, a bad line is a failure. `mode` serves if the text
    /// names none, and may be Unknown.
    TextParser(io::Input& input, std::string name, bool strict, model::Mode mode);

    io::ReadStatus advance() override;
    const mojo::Record& current() const override { return current_; }
    std::int64_t elapsed_us() const override { return clock_.now(); }
    int version() const override { return version_; }
    std::vector<std::string> warnings() const override;

private:
    io::ReadStatus read_line();
    void parse_line(const Line& line);
    bool add_metadata(const model::Metadata& metadata);
    bool add_sample(std::string_view text);
    bool settle_mode(const SampleLine& first);
    void set_metrics(const SampleLine& line, model::Sample& sample) const;
    void skip_line(std::string_view text);
    void note_cut();
    void check_not_foreign();

    std::string name_;
    bool is_strict_;
    model::Mode default_mode_;
    io::DecodedInput text_;
    LineReader lines_{text_};
    std::uint64_t line_number_ = 0;
    StackParser stacks_;
    mojo::RoundClock clock_;

    /// Metadata goes out in order, and the sample after it.
    std::deque<std::pair<std::string, std::string>> metadata_;
    std::pair<std::string, std::string> given_metadata_;
    std::optional<model::Sample> sample_;
    mojo::Record current_;
    /// Metadata is held until a sample shows what the mode really is.
    bool is_in_header_ = true;
    std::size_t header_bytes_ = 0;

    model::Mode mode_ = model::Mode::Unknown;
    bool is_mode_assumed_ = false;
    /// Austin's default.
    std::int64_t interval_us_ = 100;
    int version_ = 3;

    /// Whether a header or a sample has shown that this is Austin's text.
    bool is_recognised_ = false;
    bool has_sample_ = false;
    bool is_headerless_ = false;
    std::uint64_t skipped_lines_ = 0;
    std::uint64_t folded_lines_ = 0;
    std::uint64_t first_skipped_number_ = 0;
    std::string first_skipped_text_;
    std::uint64_t cut_at_line_ = 0;
    bool is_foreign_ = false;
    bool has_ended_ = false;
    std::exception_ptr failure_;
};

} // namespace babelcall::austin_text
