#include "formats/austin_text/recognition.hpp"

#include <absl/strings/ascii.h>

#include "formats/austin_text/line_reader.hpp"
#include "formats/austin_text/stack_parser.hpp"
#include "formats/mojo/bad_data.hpp"
#include "io/decoded_input.hpp"
#include "io/memory_input.hpp"

namespace babelcall::austin_text {
namespace {

bool is_header(const model::Metadata& metadata)
{
    const std::string key = absl::AsciiStrToLower({metadata.key.data(), metadata.key.size()});
    const std::string value = absl::AsciiStrToLower({metadata.value.data(), metadata.value.size()});
    return key == "austin" || (key == "mode" && model::parse_mode(value) != model::Mode::Unknown);
}

bool is_sample(std::string_view text, StackParser& stacks)
{
    const auto line = parse_sample(text);
    return line && !line->may_be_prose() && stacks.parse(*line);
}

} // namespace

LineCounts count_lines(std::string_view head)
{
    constexpr std::size_t enough_samples = 16;
    io::MemoryInput bytes{head};
    io::DecodedInput decoded{bytes, io::find_utf16_decoder, {}};
    LineReader lines{decoded};
    StackParser stacks;
    LineCounts counts;
    try {
        for (Line line;
             counts.samples < enough_samples && lines.next(line) == io::ReadStatus::Data;) {
            const std::string_view text = trim(line.text);
            if (const auto metadata = parse_metadata(text)) {
                counts.headers += is_header(*metadata) ? 1 : 0;
            } else if (is_sample(text, stacks)) {
                ++counts.samples;
            } else if (!text.empty()) {
                ++(is_folded_stack(text) ? counts.folded_stacks : counts.others);
            }
        }
    } catch (const mojo::BadData&) {
        // Only a sample can be past a limit. Whoever reads the file in earnest reports it.
        ++counts.samples;
    }
    return counts;
}

} // namespace babelcall::austin_text
