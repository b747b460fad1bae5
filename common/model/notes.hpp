#pragma once

#include <cstdint>
#include <string_view>

// What an input holds beside calls and samples.
namespace babelcall::model {

struct Metadata {
    std::string_view key;
    std::string_view value;
};

/// A well-formed record of an unknown kind, verbatim.
struct Other {
    std::string_view text;
    std::uint64_t input_line = 0;
};

struct Malformed {
    std::uint64_t input_line = 0;
    std::string_view reason;
    std::string_view text;
};

} // namespace babelcall::model
