#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "report/report.hpp"

// How figures are spelt for scripts.
namespace babelcall::plugin::report {

struct Field {
    std::string_view name;
    /// The first alternative is JSON's null, and an empty cell.
    std::variant<std::monostate, std::string_view, std::uint64_t> value;
};

/// The keys of a function in JSON, which are also the columns of CSV.
std::vector<Field> fields_of(const FunctionRow& row, const Report& report);

std::string_view name_of(analysis::Unfinished state);
/// Empty for an input that is not a profile.
std::string_view mode_of(const model::Origin& origin);

} // namespace babelcall::plugin::report
