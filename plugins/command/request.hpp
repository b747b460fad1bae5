#pragma once

#include <map>
#include <span>

#include "view.hpp"

namespace babelcall::command {

/// What the words after the view's name ask for.
struct Request {
    /// By parameter: its values, spelt as babeltrace2 reads them.
    std::map<std::string, std::vector<std::string>, std::less<>> flags;
    std::vector<std::string> inputs;
    /// babeltrace2's own options.
    std::vector<std::string> options;
    bool wants_help = false;
    bool is_dry_run = false;
    bool allows_pager = true;
};

/// Throws on a mistake.
Request parse_request(const View& view, std::span<char* const> words);

} // namespace babelcall::command
