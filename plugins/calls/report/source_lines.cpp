#include "report/source_lines.hpp"

#include <filesystem>
#include <fstream>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "text/clean.hpp"

namespace babelcall::plugin::report {
namespace {

constexpr std::uintmax_t largest_file = std::uintmax_t{16} << 20;
constexpr std::size_t longest_line = 1024;

/// A trace may name any path. Only a regular file has a size, and nothing past that is read.
std::string content_of(const std::string& clean_path)
{
    std::string path;
    text::append_original(path, clean_path);
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error || size == 0 || size > largest_file) {
        return {};
    }
    std::string content(size, '\0');
    std::ifstream file{path, std::ios::binary};
    content.resize(static_cast<std::size_t>(
        file.read(content.data(), static_cast<std::streamsize>(size)).gcount()));
    // austinp names binaries.
    if (content.find('\0') != std::string::npos) {
        return {};
    }
    return absl::StrReplaceAll(absl::StripPrefix(content, "\xef\xbb\xbf"),
                               {{"\r\n", "\n"}, {"\r", "\n"}});
}

} // namespace

std::size_t read_source_lines(std::vector<FunctionRow*> rows)
{
    std::erase_if(rows, [](const FunctionRow* row) { return row->line <= 0; });
    std::ranges::sort(rows, {},
                      [](const FunctionRow* row) { return std::string_view{row->function->file}; });
    std::size_t found = 0;
    std::string_view file;
    std::string content;
    std::vector<absl::string_view> lines;
    for (FunctionRow* const row : rows) {
        if (row->function->file != file) {
            file = row->function->file;
            content = content_of(row->function->file);
            lines = absl::StrSplit(absl::StripSuffix(content, "\n"), '\n');
        }
        if (const auto line = static_cast<std::uint64_t>(row->line);
            !content.empty() && line <= lines.size()) {
            row->source = text::clean(
                std::string{absl::StripAsciiWhitespace(lines[line - 1]).substr(0, longest_line)});
            ++found;
        }
    }
    return found;
}

} // namespace babelcall::plugin::report
