#include "select/select_filter.hpp"

#include <absl/strings/numbers.h>

#include "base/error.hpp"
#include "select/select_iterator.hpp"
#include "text/escape.hpp"
#include "text/units.hpp"

namespace babelcall::plugin {
namespace {

std::optional<std::uint64_t> read_duration(const bt2::Params& params, const std::string& name)
{
    const auto text = params.string(name);
    return text ? std::optional{text::parse_duration(name, *text)} : std::nullopt;
}

analysis::Conditions read_conditions(const bt2::Params& given)
{
    using Outcome = analysis::Conditions::Outcome;
    analysis::Conditions conditions{
        .function = given.patterns("function"),
        .file = given.patterns("file"),
        .contains = given.patterns("contains"),
        .ignore = given.patterns("ignore"),
        .hide = given.patterns("hide"),
        .show = given.patterns("show"),
        .show_from = given.patterns("show-from"),
        .thread = given.string("thread"),
        .thread_as_number = given.value("thread").real(),
        .idle = given.value("idle").boolean(),
        .outcome = given.string("outcome") == "result" ? Outcome::Returned
                                                       : given.choice<Outcome>("outcome"),
        .min_duration_ns = read_duration(given, "min-duration"),
        .max_depth = given.count("max-depth"),
        .from_ns = read_duration(given, "from"),
        .to_ns = read_duration(given, "to"),
    };
    if (const auto pid = given.string("pid");
        pid && !absl::SimpleAtoi(*pid, &conditions.pid.emplace())) {
        throw base::Error{"Parameter `pid` must be an integer, not `{}`", text::excerpt(*pid)};
    }
    if (conditions.to_ns && conditions.from_ns > conditions.to_ns) {
        throw base::Error{"`from` is later than `to`"};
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
