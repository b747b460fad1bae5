#pragma once

#include <string_view>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

namespace babelcall::plugin::diff {

using Paths = absl::flat_hash_set<std::string_view>;
using PathPairs = absl::flat_hash_map<std::string_view, std::string_view>;

/// For the base run's files that the new run has in another place: their paths there.
PathPairs find_moved_files(const Paths& base, const Paths& current);

} // namespace babelcall::plugin::diff
