#pragma once

#include <functional>
#include <string>

#include "drain/site_table.hpp"

// Blocking calls as text.
namespace babelcall::record {

struct WaitText {
    symbols::Function function;
    std::string args;
    std::string kwargs;
    std::uint64_t tail_caller = 0;
};

/// `rest` follows the record's three numbers.
WaitText describe_wait(const LongRecord& record, std::string_view rest, SiteTable& sites,
                       const std::function<std::string(std::int64_t)>& name_of_thread);
std::string result_of_wait(const LongRecord& record);

} // namespace babelcall::record
