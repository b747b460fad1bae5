#pragma once

#include <deque>
#include <memory_resource>
#include <vector>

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
    /// Many small aligned blocks would fragment the heap for good.
    std::pmr::monotonic_buffer_resource memory_;
    std::pmr::deque<T> storage_{&memory_};
    std::vector<T*> unused_;
    std::size_t in_use_ = 0;
};

} // namespace babelcall::base
