#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/ctf/buffer.hpp"
#include "ust_events.hpp"

namespace babelcall::plugin {

/// An event of a track.
struct Step {
    std::uint64_t time;
    std::uint32_t track;
    /// 0 for a mark.
    std::uint32_t function;
    ust::EventId id;

    bool is_entry() const { return id == ust::FunctionEntry || id == ust::BriefEntry; }
    bool is_exit() const { return id == ust::FunctionExit || id == ust::BriefExit; }
};

/// Holds back the latest steps, to pass them on in order of time. Equal times keep their order.
/// A step that is later than the queue is long still comes out late.
class StepQueue {
public:
    /// `put_details(ctf::Buffer&)` encodes what is particular to this step.
    template <typename PutDetails>
    void push(const Step& step, PutDetails&& put_details)
    {
        const std::size_t offset = details_.size();
        put_details(details_);
        items_.push_back({step, static_cast<std::uint32_t>(offset),
                          static_cast<std::uint32_t>(details_.size() - offset)});
    }

    bool is_full() const { return items_.size() >= most_items || details_.size() >= most_bytes; }

    // These call `receive(const Step&, std::string_view details)`.
    template <typename Receive>
    void pop_earlier_half(Receive&& receive)
    {
        pop((items_.size() + 1) / 2, receive);
    }
    template <typename Receive>
    void pop_all(Receive&& receive)
    {
        pop(items_.size(), receive);
    }

private:
    static constexpr std::size_t most_items = std::size_t{1} << 15;
    static constexpr std::size_t most_bytes = std::size_t{4} << 20;

    struct Item {
        Step step;
        std::uint32_t offset;
        std::uint32_t size;
    };

    template <typename Receive>
    void pop(std::size_t count, Receive& receive)
    {
        sort();
        std::size_t done = 0;
        try {
            while (done < count) {
                const Item& item = items_[done++];
                receive(item.step, details_.bytes().substr(item.offset, item.size));
            }
        } catch (...) {
            drop(done);
            throw;
        }
        drop(done);
    }

    void sort();
    void drop(std::size_t count);

    std::vector<Item> items_;
    ctf::Buffer details_;
    ctf::Buffer spare_details_;
};

} // namespace babelcall::plugin
