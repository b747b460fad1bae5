#pragma once

#include "view.hpp"

// babelcall.bash reads the views and the flags from these.
namespace babelcall::command {

std::string overview(const std::vector<View>& views);
std::string help_for(const View& view);

} // namespace babelcall::command
