#pragma once

#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

namespace babelcall::ctf {

/// Replaces whatever is not an ASCII letter, a digit or an underscore.
std::string word(std::string_view text);

/// A `word` with an underscore in front if it is a keyword or starts with a digit.
std::string identifier(std::string_view text);

/// The identifier that readers turn back into this `word`, with an underscore only if it needs one.
std::string field_identifier(std::string_view name);

/// The last part of a path, as a name that is safe in a directory and that readers do not skip.
std::string file_name(std::string_view path, std::string_view fallback);

/// Hands out each name once.
class UniqueNames {
public:
    /// `name` if it is free, else `name_2`, `name_3` and so on.
    std::string claim(const std::string& name);
    bool is_taken(const std::string& name) const { return last_suffixes_.contains(name); }

private:
    absl::flat_hash_map<std::string, unsigned> last_suffixes_;
};

} // namespace babelcall::ctf
