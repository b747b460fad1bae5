#include "select/select_filter.hpp"

#include <absl/strings/numbers.h>

#include "base/error.hpp"
#include "select/select_iterator.hpp"
#include "text/escape.hpp"
#include "text/units.hpp"

namespace babelcall::plugin {
namespace {

std::optional<text::Pattern> read_pattern(const bt2::Params& params, const std::string& name)
{
    // The command line reads `true`, `yes`, `no` and more as booleans, and forgets which it was.
    if (params.value(name).boolean()) {
        throw base::Error{"Parameter `{0}` was read as a boolean. Put the word in double quotes, "
                          "as in -p '{0}=\"true\"'",
                          name};
    }
    const auto pattern = params.string(name);
    return pattern ? std::optional{text::Pattern{name, *pattern, params.flag("regex")}}
                   : std::nullopt;
}

analysis::Conditions read_conditions(const bt2::Params& given)
{
    using Outcome = analysis::Conditions::Outcome;
    analysis::Conditions conditions{
        .function = read_pattern(given, "function"),
        .file = read_pattern(given, "file"),
        .contains = read_pattern(given, "contains"),
        .ignore = read_pattern(given, "ignore"),
        .hide = read_pattern(given, "hide"),
        .show = read_pattern(given, "show"),
        .show_from = read_pattern(given, "show-from"),
        .thread = given.string("thread"),
        .thread_as_number = given.value("thread").real(),
        .idle = given.value("idle").boolean(),
        .outcome = given.string("outcome") == "result" ? Outcome::Returned
                                                       : given.choice<Outcome>("outcome"),
        .max_depth = given.count("max-depth"),
    };
    if (const auto pid = given.string("pid");
        pid && !absl::SimpleAtoi(*pid, &conditions.pid.emplace())) {
        throw base::Error{"Parameter `pid` must be an integer, not `{}`", text::excerpt(*pid)};
    }
    if (const auto text = given.string("min-duration")) {
        conditions.min_duration_ns = text::parse_duration("min-duration", *text);
    }
    if (conditions.max_depth == 0U) {
        throw base::Error{"Parameter `max-depth` must be at least 1"};
    }
    return conditions;
}

} // namespace

SelectFilter::SelectFilter(const bt2::Setup& setup)
    : SelectingFilter{setup, read_conditions(setup.params)}
{}

std::unique_ptr<bt2::Iterator> SelectFilter::iterate(const bt2::IteratorSetup& setup)
{
    return std::make_unique<SelectIterator>(setup, *this, conditions_, options_);
}

} // namespace babelcall::plugin
