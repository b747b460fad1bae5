#pragma once

#include <string>

#include "analysis/spans.hpp"

namespace babelcall::analysis {

/// Turns spans back into records, for outputs that pair by id: a call that has none gets one. Each
/// result lasts until the next.
class CallIds {
public:
    model::CallEntry entry_of(const Span& span);
    model::CallExit exit_of(const Span& span, const SpanEnd& end);
    model::CallExit orphan(model::CallExit exit);
    std::string_view id_of(const Span& span);

private:
    std::string_view make_id(std::string_view thread, std::string_view kind, std::uint64_t number);

    std::uint64_t orphans_ = 0;
    std::string id_;
};

} // namespace babelcall::analysis
