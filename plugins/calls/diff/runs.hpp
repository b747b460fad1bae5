#pragma once

#include <string>
#include <vector>

#include "events/origins.hpp"

namespace babelcall::plugin::diff {

/// Sorts the inputs into the base run and the new one.
class Runs {
public:
    /// Throws, with a list of the inputs, unless `base` is in the names of some but not all.
    void split(const std::vector<events::Origins::Input>& inputs, std::string_view base);

    bool is_base(const model::Origin& origin) const;
    /// Of one run's inputs, sorted, and without the folders that all inputs share.
    std::vector<std::string> names(bool of_base) const;

private:
    struct Input {
        std::string path;
        std::string trace_name;
        std::string short_path;
        bool is_base = false;
    };

    void shorten_paths();

    std::vector<Input> inputs_;
};

/// As in `a.mojo, b.mojo and 3 more`.
std::string listed(const std::vector<std::string>& names, std::size_t most);

} // namespace babelcall::plugin::diff
