#include "components/own_output_check.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "bt2/host.hpp"
#include "text/clean.hpp"

namespace babelcall::components {
namespace {

namespace fs = std::filesystem;

/// Empty if there is no such file.
fs::path resolve(const fs::path& path)
{
    std::error_code ignored;
    return fs::canonical(path, ignored);
}

bool contains(const fs::path& outer, const fs::path& inner)
{
    return !outer.empty() && std::ranges::mismatch(outer, inner).in1 == outer.end();
}

} // namespace

OwnOutputCheck::OwnOutputCheck(const fs::path& output) : output_{resolve(output)} {}

void OwnOutputCheck::note_stream(std::string_view name, const bt2::Logger& log)
{
    if (output_.empty() || (is_output_read_ && has_other_input_)) {
        return;
    }
    std::string path;
    text::append_original(path, name);
    const fs::path input = resolve(path);
    // What an earlier run kept beside the output is output too.
    const bool is_output =
        contains(output_, input) || input.native().starts_with(output_.native() + ".partial-");
    (is_output ? is_output_read_ : has_other_input_) = true;
    if (!is_output_read_ || !has_other_input_) {
        return;
    }
    if (was_found_in_directory()) {
        throw base::Error{"The output `{}` lies in a directory that is being read, so what it "
                          "holds would count twice. Remove it, write elsewhere, or name the "
                          "inputs one by one",
                          output_.native()};
    }
    log.warning("The output `{}` is also one of several inputs. If it was made from the others, "
                "their events now count twice",
                output_.native());
}

bool OwnOutputCheck::was_found_in_directory() const
{
    bool is_found = false;
    for (const std::string& argument : bt2::command_line_arguments()) {
        const fs::path named = resolve(argument);
        if (named == output_) {
            return false;
        }
        is_found |= contains(named, output_);
    }
    return is_found;
}

} // namespace babelcall::components
