#pragma once

#include <memory>
#include <memory_resource>
#include <type_traits>
#include <variant>
#include <vector>

#include "calls/events.hpp"
#include "io/short_text.hpp"

namespace babelcall::calls {

/// Copies of records, with their text and arrays, that outlast the reader's next step. Frames
/// stay where they are, since they never move or change.
template <typename Record>
class RecordBatch {
public:
    struct Item {
        Record record;
        std::int64_t time;
    };

    void add(std::int64_t time, const Record& record)
    {
        std::visit(
            [this]<typename R>(R& copy) {
                for_each_member(Schema<R>::members, [&](std::size_t, const auto& member) {
                    own(copy.*member.pointer);
                });
            },
            items_.emplace_back(Item{record, time}).record);
    }

    void clear()
    {
        items_.clear();
        overflow_.release();
        used_ = 0;
    }

    bool is_full() const { return items_.size() >= most_items || used_ >= capacity - capacity / 8; }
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
            io::copy_text(copy, text);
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
    std::unique_ptr<char[]> bytes_ = std::make_unique_for_overwrite<char[]>(capacity);
    std::size_t used_ = 0;
    std::pmr::monotonic_buffer_resource overflow_;
};

} // namespace babelcall::calls
