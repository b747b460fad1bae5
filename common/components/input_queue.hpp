#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "components/input_stream.hpp"

namespace babelcall::components {

/// The inputs of a port that have not ended, by the earliest time that each may still give.
class InputQueue {
public:
    /// Equal times keep the order in which inputs were added. None may have begun.
    void add(InputStream& stream) { heap_.push_back({&stream, heap_.size()}); }

    std::size_t size() const { return heap_.size(); }
    bool empty() const { return heap_.empty(); }
    InputStream& first() const { return *heap_.front().stream; }

    /// Call this when the first input's time has grown. There must be others.
    void reorder_first()
    {
        // Files that follow one another in time leave the same one first.
        const auto children = std::span{heap_}.subspan(1, std::min<std::size_t>(size() - 1, 2));
        if (is_later(heap_.front(), children.front()) || is_later(heap_.front(), children.back())) {
            std::ranges::pop_heap(heap_, is_later);
            std::ranges::push_heap(heap_, is_later);
        }
    }

    InputStream& take_first()
    {
        InputStream& stream = first();
        std::ranges::pop_heap(heap_, is_later);
        heap_.pop_back();
        return stream;
    }

    template <typename Visit>
    void for_each(Visit visit) const
    {
        std::ranges::for_each(heap_, visit, &Entry::stream);
    }

private:
    struct Entry {
        InputStream* stream;
        std::size_t place;
    };

    static bool is_later(const Entry& one, const Entry& other)
    {
        return std::pair{one.stream->earliest(), one.place} >
               std::pair{other.stream->earliest(), other.place};
    }

    std::vector<Entry> heap_;
};

} // namespace babelcall::components
