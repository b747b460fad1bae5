#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <vector>

#include "bt2/message.hpp"
#include "bt2/topology.hpp"

namespace babelcall::bt2 {

/// How a request for messages went.
enum class Flow {
    /// More may follow at once.
    More,
    /// Nothing for now; ask again later.
    Idle,
    End,
};

/// The messages that arrive at an input port. A failure upstream throws LibraryError.
///
/// After Ctrl-C it gives what our components upstream still hold, and then End. Other people's
/// sources would go on to the end of their traces, so they are cut off.
class Upstream {
public:
    /// Makes an iterator on the port, which only the reading component can do.
    using Open = std::function<Owned<bt_message_iterator>()>;

    Upstream(Open open, Producers producers, std::function<bool()> must_stop)
        : open_{std::move(open)}, iterator_{open_()}, producers_{std::move(producers)},
          must_stop_{std::move(must_stop)}
    {}

    /// Passes one batch of messages to `receive`, which returns whether it wants another now.
    template <typename Receive>
    Flow read(Receive&& receive)
    {
        const Flow flow = refill();
        for (std::size_t left = std::min(queue_.size() - next_, largest_batch); left > 0; --left) {
            const Shared<Message> message = std::move(queue_[next_++]);
            ++position_;
            if (!receive(*message)) {
                break;
            }
        }
        return flow;
    }

    /// How many messages `read` has passed on.
    std::uint64_t position() const { return position_; }
    /// The message that `read` will pass on after `distance` others, which are all held till then.
    /// A null handle if the input is quiet, or ends or fails before it. `receive` may call this.
    Message peek(std::size_t distance);
    /// Whether the latest `peek` that gave nothing may give more later.
    bool is_quiet() const { return is_quiet_; }
    /// Starts another reading of the same input, which must be able to seek its beginning.
    Upstream read_again() const;

    const Producers& producers() const { return producers_; }
    bool can_seek_beginning() const;
    bool can_seek_forward() const;
    /// Returns false if it must be tried again later.
    bool seek_beginning();

private:
    static constexpr std::size_t largest_batch = 64;

    Flow refill();
    Flow fetch();
    bool is_cut_off();

    Open open_;
    Owned<bt_message_iterator> iterator_;
    Producers producers_;
    std::function<bool()> must_stop_;
    std::optional<std::chrono::steady_clock::time_point> stopping_since_;
    /// Those before `next_` have been passed on.
    std::vector<Shared<Message>> queue_;
    std::size_t next_ = 0;
    std::uint64_t position_ = 0;
    bool has_ended_ = false;
    bool is_quiet_ = false;
    /// What `peek` met. It is thrown once the messages before it have been read.
    std::exception_ptr failure_;
};

} // namespace babelcall::bt2
