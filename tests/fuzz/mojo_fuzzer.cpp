#include "../unit/transcript.hpp"
#include "formats/mojo/encoder.hpp"
#include "formats/mojo/profile_reader.hpp"
#include "io/memory_input.hpp"
#include "require.hpp"

namespace {

using namespace babelcall;
using test::require;

struct Pass {
    test::Transcript transcript;
    std::vector<std::string> samples;
    std::string encoded;
};

Pass read_and_encode(std::string_view bytes, std::size_t piece_size)
{
    io::MemoryInput input{bytes, piece_size};
    mojo::ProfileReader reader{input, "input", {}};
    Pass pass;
    mojo::Encoder encoder{pass.encoded, mojo::latest_version};
    std::int64_t latest = 0;
    pass.transcript = test::transcribe(reader, [&] {
        const std::int64_t time = reader.time();
        require(std::exchange(latest, time) <= time, "time never goes back");
        const mojo::Record& record = reader.current();
        if (const auto* const sample = std::get_if<model::Sample>(&record)) {
            pass.samples.push_back(test::spell(0, record));
            encoder.add(*sample, time);
        } else if (const auto* const stack = std::get_if<model::TaskStack>(&record)) {
            encoder.add(*stack, time);
        } else if (const auto* const waiters = std::get_if<model::TaskWaiters>(&record)) {
            encoder.add(*waiters);
        } else {
            encoder.add(std::get<model::Metadata>(record));
        }
        return test::spell(time, record);
    });
    encoder.finish();
    return pass;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const std::string_view bytes{reinterpret_cast<const char*>(data), size};
    const Pass whole = read_and_encode(bytes, size + 1);
    require(read_and_encode(bytes, size % 7 + 1).transcript == whole.transcript,
            "how the input is split makes no difference");
    const Pass again = read_and_encode(whole.encoded, whole.encoded.size());
    require(again.transcript.error.empty(), "the encoder's output decodes");
    require(again.samples == whole.samples, "samples survive encoding");
    return 0;
}
