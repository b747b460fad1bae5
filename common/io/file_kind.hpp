#pragma once

#include <string>
#include <string_view>

#include "io/input.hpp"

namespace babelcall::io {

/// Up to `size` bytes from the start of an input, decompressed. Stops quietly at corruption.
std::string read_head(Input& input, std::size_t size);

enum class FileKind {
    Empty,
    Mojo,
    AustinText,
    JsonArray,
    PrettyJson,
    JsonLines,
    Ctf,
    OtherArchive,
    Text,
    Binary,
};

/// Tells what a file is from its first bytes, for when it is not what a reader expected.
FileKind guess_kind(std::string_view head);
/// Completes "it looks like ...", with advice where there is some.
std::string describe_content(std::string_view head);

} // namespace babelcall::io
