#include "text/pattern.hpp"

#include <re2/re2.h>

#include "base/error.hpp"
#include "text/escape.hpp"

namespace babelcall::text {

Pattern::Pattern(std::string_view parameter, const std::string& pattern, bool is_regex)
{
    RE2::Options options{RE2::Quiet};
    options.set_case_sensitive(false);
    options.set_literal(!is_regex);
    options.set_dot_nl(true);
    regex_ = std::make_shared<RE2>(pattern, options);
    if (!regex_->ok()) {
        throw base::Error{"Parameter `{}` is not a valid regular expression: {}", parameter,
                          printable(regex_->error())};
    }
}

bool Pattern::matches(std::string_view text) const
{
    return RE2::PartialMatch({text.data(), text.size()}, *regex_);
}

} // namespace babelcall::text
