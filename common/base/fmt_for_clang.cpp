#include <fmt/format.h>

// Clang and GCC give this function different symbols, and Debian 12's libfmt has GCC's alone.
#if defined(__clang__) && FMT_VERSION >= 90100 && FMT_VERSION < 100000
template void fmt::detail::vformat_to(buffer<char>&, string_view,
                                      basic_format_args<FMT_BUFFER_CONTEXT(char)>, locale_ref);
#endif
