#pragma once

#include <deque>
#include <vector>

#include "base/huge_pages.hpp"

namespace babelcall::base {

/// Recycles objects as they are, so that a record costs no allocation.
template <typename T>
class Pool {
public:
    T& take()
    {
        ++in_use_;
        if (unused_.empty()) {
            return storage_.emplace_back();
        }
        T& object = *unused_.back();
        unused_.pop_back();
        if (!unused_.empty()) {
            __builtin_prefetch(unused_.back());
        }
        return object;
    }

    void give_back(T& object)
    {
        --in_use_;
        unused_.push_back(&object);
    }

    std::size_t in_use() const { return in_use_; }

private:
    std::pmr::monotonic_buffer_resource memory_{huge_page_memory()};
    std::pmr::deque<T> storage_{&memory_};
    std::vector<T*> unused_;
    std::size_t in_use_ = 0;
};

} // namespace babelcall::base
