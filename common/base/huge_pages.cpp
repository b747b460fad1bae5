#include "base/huge_pages.hpp"

#include <new>

#include <sys/mman.h>

namespace babelcall::base {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

class HugePageMemory final : public std::pmr::memory_resource {
    static bool is_large(std::size_t size) { return size >= huge_page / 2; }

    void* do_allocate(std::size_t size, std::size_t alignment) override
    {
        if (!is_large(size)) {
            return ::operator new (size, std::align_val_t{alignment});
        }
        size = (size + huge_page - 1) / huge_page * huge_page;
        void* const block = ::operator new (size, std::align_val_t{huge_page});
        // A kernel that refuses gives ordinary pages.
        ::madvise(block, size, MADV_HUGEPAGE);
        return block;
    }

    void do_deallocate(void* block, std::size_t size, std::size_t alignment) override
    {
        ::operator delete (block, std::align_val_t{is_large(size) ? huge_page : alignment});
    }

    bool do_is_equal(const memory_resource& other) const noexcept override
    {
        return this == &other;
    }
};

} // namespace

std::pmr::memory_resource* huge_page_memory()
{
    static HugePageMemory memory;
    return &memory;
}

} // namespace babelcall::base
