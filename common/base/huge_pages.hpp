#pragma once

#include <memory_resource>

namespace babelcall::base {

/// The heap, except that large blocks ask for huge pages. Those save page faults and TLB misses.
std::pmr::memory_resource* huge_page_memory();

} // namespace babelcall::base
