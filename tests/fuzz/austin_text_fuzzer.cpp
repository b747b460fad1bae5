#include "../unit/transcript.hpp"
#include "formats/austin_text/recognition.hpp"
#include "formats/austin_text/text_parser.hpp"
#include "formats/mojo/profile_reader.hpp"
#include "io/memory_input.hpp"
#include "require.hpp"
#include "text/clean.hpp"

namespace {

using namespace babelcall;
using test::require;

bool is_valid_utf8(std::string_view bytes)
{
    for (std::size_t length = 1; !bytes.empty() && length > 0; bytes.remove_prefix(length)) {
        length = bytes[0] == '\0' ? 0 : text::decode_utf8(bytes).length;
    }
    return bytes.empty();
}

test::Transcript read(std::string_view bytes, std::size_t piece_size)
{
    const auto mode = static_cast<model::Mode>(bytes.size() % 5);
    const auto make_parser = [&](io::Input& input, const std::string& name, bool) {
        return std::make_unique<austin_text::TextParser>(input, name, bytes.size() % 11 == 0, mode);
    };
    io::MemoryInput input{bytes, piece_size};
    mojo::ProfileReader reader{input, "input", {.make_parser = make_parser}};
    std::int64_t latest = 0;
    return test::transcribe(reader, [&] {
        require(std::exchange(latest, reader.time()) <= reader.time(), "time never goes back");
        std::string spelling = test::spell(reader.time(), reader.current());
        require(is_valid_utf8(spelling), "text is UTF-8 without NUL");
        return spelling;
    });
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const std::string_view bytes{reinterpret_cast<const char*>(data), size};
    austin_text::count_lines(bytes);
    require(read(bytes, size % 7 + 1) == read(bytes, size + 1),
            "how the input is split makes no difference");
    return 0;
}
