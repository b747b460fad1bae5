#pragma once

#include <deque>
#include <vector>

namespace babelcall::ouroboros {

/// Recycles objects as they are, so that a record costs no allocation.
template <typename T>
class Pool {
public:
    T& take()
    {
        if (unused_.empty()) {
            return storage_.emplace_back();
        }
        T& object = *unused_.back();
        unused_.pop_back();
        return object;
    }

    void give_back(T& object) { unused_.push_back(&object); }
    std::size_t in_use() const { return storage_.size() - unused_.size(); }

private:
    std::deque<T> storage_;
    std::vector<T*> unused_;
};

} // namespace babelcall::ouroboros
