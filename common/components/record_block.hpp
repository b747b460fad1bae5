#pragma once

#include <memory>
#include <memory_resource>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/retained_buffers.hpp"
#include "base/short_text.hpp"
#include "events/schemas.hpp"

namespace babelcall::components {

/// Copies of records that outlast the reader's next step.
template <typename Record>
class RecordBlock {
public:
    struct Item {
        Item(const Record& its_record, std::int64_t its_time) : record{its_record}, time{its_time}
        {}

        Record record;
        std::int64_t time;
    };

    /// For a reader that leaves its text to `leftovers()`. Blocks must then be cleared in the
    /// order of their filling, since earlier ones may point into it.
    void add(std::int64_t time, const Record& record) { items_.emplace_back(record, time); }
    base::RetainedBuffers& leftovers() { return leftovers_; }

    /// Copies text and arrays too. Frames stay where they are, since they never move or change.
    void add_deep_copy(std::int64_t time, const Record& record)
    {
        std::visit(
            [this]<typename R>(R& copy) {
                events::for_each_member(
                    events::Schema<R>::members,
                    [&](std::size_t, const auto& member) { own(copy.*member.pointer); });
            },
            items_.emplace_back(record, time).record);
    }

    void clear()
    {
        items_.clear();
        leftovers_.clear();
        overflow_.release();
        used_ = 0;
    }

    bool is_full() const
    {
        return items_.size() >= most_items || used_ >= capacity - capacity / 8 ||
               leftovers_.bytes() >= 4 * capacity;
    }
    const std::vector<Item>& items() const { return items_; }

private:
    // Large enough to make a handover between threads rare, and small enough for the cache.
    static constexpr std::size_t most_items = 2048;
    static constexpr std::size_t capacity = std::size_t{256} * 1024;

    void* allocate(std::size_t size, std::size_t alignment)
    {
        const std::size_t start = (used_ + alignment - 1) & ~(alignment - 1);
        used_ = start + size;
        return used_ <= capacity ? bytes_.get() + start : overflow_.allocate(size, alignment);
    }

    template <typename T>
    void own(T&)
    {}

    void own(std::string_view& text)
    {
        if (!text.empty()) {
            char* const copy = static_cast<char*>(allocate(text.size(), 1));
            base::copy_text(copy, text);
            text = {copy, text.size()};
        }
    }

    template <typename T>
    void own(std::span<const T>& array)
    {
        if (!array.empty()) {
            T* const copy = static_cast<T*>(allocate(array.size_bytes(), alignof(T)));
            std::uninitialized_copy(array.begin(), array.end(), copy);
            for (T& element : std::span{copy, array.size()}) {
                own(element);
            }
            array = {copy, array.size()};
        }
    }

    std::vector<Item> items_;
    base::RetainedBuffers leftovers_;
    std::unique_ptr<char[]> bytes_ = std::make_unique_for_overwrite<char[]>(capacity);
    std::size_t used_ = 0;
    std::pmr::monotonic_buffer_resource overflow_;
};

} // namespace babelcall::components
