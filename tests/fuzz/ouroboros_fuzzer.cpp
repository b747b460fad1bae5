#include <simdjson.h>

#include "../unit/transcript.hpp"
#include "formats/ouroboros/trace_reader.hpp"
#include "io/memory_input.hpp"
#include "require.hpp"

namespace {

using namespace babelcall;
using test::require;

test::Transcript read(std::string_view bytes, std::size_t piece_size)
{
    io::MemoryInput input{bytes, piece_size};
    io::DecodedInput decompressed{input, io::find_decompressor, "input"};
    ouroboros::TraceReader reader{decompressed, "input", {.window = 16}};
    std::int64_t latest = 0;
    return test::transcribe(reader, [&] {
        const std::int64_t time = reader.time();
        require(std::exchange(latest, time) <= time, "time never goes back");
        std::string text = test::spell(time, reader.current());
        require(simdjson::validate_utf8(text) && text.find('\0') == std::string::npos,
                "text is UTF-8 without NUL");
        return text;
    });
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const std::string_view bytes{reinterpret_cast<const char*>(data), size};
    const test::Transcript whole = read(bytes, size + 1);
    const test::Transcript split = read(bytes, size % 61 + 1);
    require(whole.error.empty() == split.error.empty(), "both readings fail, or neither does");
    // An error quotes what has been read, and stops the reading where it is.
    require(!whole.error.empty() || whole == split, "how the input is split makes no difference");
    return 0;
}
