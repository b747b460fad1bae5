#include "allocations.hpp"

#include <cstddef>

namespace {

thread_local long allocations = 0;

} // namespace

long allocations_on_this_thread()
{
    return allocations;
}

#pragma GCC visibility push(default)
extern "C" {

#ifdef BABELCALL_TEST_ASAN

void __sanitizer_malloc_hook(const volatile void* /*block*/, std::size_t /*size*/)
{
    ++allocations;
}

#else

void* __libc_malloc(std::size_t size);

void* malloc(std::size_t size) noexcept
{
    ++allocations;
    return __libc_malloc(size);
}

#endif
}
#pragma GCC visibility pop
