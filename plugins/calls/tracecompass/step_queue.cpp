#include "step_queue.hpp"

#include <algorithm>

namespace babelcall::plugin {

void StepQueue::sort()
{
    const auto is_earlier = [](const Item& left, const Item& right) {
        return left.step.time < right.step.time;
    };
    // What was held back is in order already, and often the rest is too.
    const auto unsorted = std::is_sorted_until(items_.begin(), items_.end(), is_earlier);
    std::stable_sort(unsorted, items_.end(), is_earlier);
    std::inplace_merge(items_.begin(), unsorted, items_.end(), is_earlier);
}

void StepQueue::drop(std::size_t count)
{
    items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(count));
    spare_details_.truncate(0);
    for (Item& item : items_) {
        const std::string_view details = details_.bytes().substr(item.offset, item.size);
        item.offset = static_cast<std::uint32_t>(spare_details_.size());
        spare_details_.put_bytes(details);
    }
    details_.truncate(0);
    details_.put_bytes(spare_details_.bytes());
}

} // namespace babelcall::plugin
