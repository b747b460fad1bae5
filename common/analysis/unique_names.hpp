#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "analysis/catalog.hpp"
#include "names/outline.hpp"

namespace babelcall::analysis {

/// Gives each function a label that no other has. A label is chosen when it is first asked for,
/// among the functions known by then, so ask late. The results are not escaped for any output.
class UniqueNames {
public:
    /// `catalog` is only remembered here.
    explicit UniqueNames(const Catalog& catalog) : catalog_{catalog} {}

    /// Its qualified name, and as much more of its whole name as tells it from other functions.
    std::string_view distinct_name_of(const Function& function);
    /// The shortest end of its path that tells it from its namesakes. It may be empty.
    std::string_view place_of(const Function& function);
    /// With its place, as in `run (app.py)`.
    std::string label_of(const Function& function);
    bool has_namesake(const Function& function);
    /// Its name alone, unless it has a namesake.
    std::string short_label_of(const Function& function);

private:
    using NameAndPlace = std::pair<std::string_view, std::string_view>;

    struct Entry {
        std::string name;
        std::optional<std::string> place;
    };

    void learn_new_functions();
    void name_overloads(std::size_t first_new);
    void count_path_ends(const Function& function);
    std::string choose_place(const Function& function);

    const Catalog& catalog_;
    /// By the function's index.
    std::deque<Entry> entries_;
    /// By qualified name: the latest demangled functions that have it.
    absl::flat_hash_map<std::string_view, std::vector<names::Outline>> overloads_;
    /// Null for a name that several functions have.
    absl::flat_hash_map<std::string_view, const Function*> only_bearers_;
    /// How many functions of a shared name have a path that ends so.
    absl::flat_hash_map<NameAndPlace, std::uint32_t> path_ends_;
    absl::flat_hash_set<std::string> taken_;
};

} // namespace babelcall::analysis
