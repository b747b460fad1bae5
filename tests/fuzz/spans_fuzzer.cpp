#include "span_script.hpp"

// A broken promise is an exception that nothing catches, which aborts.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    babelcall::test::SpanScript{{data, size}}.run();
    return 0;
}
