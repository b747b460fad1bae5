#pragma once

#include <string>
#include <string_view>

namespace babelcall::kinds {

enum class FileKind {
    Empty,
    Mojo,
    AustinText,
    JsonArray,
    PrettyJson,
    JsonLines,
    Ctf,
    OtherArchive,
    UnmarkedUtf16,
    Text,
    Binary,
};

/// Tells what a file is from its first bytes, for when it is not what a reader expected.
FileKind guess_kind(std::string_view head);
/// Completes "it looks like ...", with advice where there is some.
std::string describe_content(std::string_view head);

} // namespace babelcall::kinds
