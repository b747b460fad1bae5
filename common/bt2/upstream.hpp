#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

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
    Upstream(Owned<bt_message_iterator> iterator, Producers producers,
             std::function<bool()> must_stop)
        : iterator_{std::move(iterator)}, producers_{producers}, must_stop_{std::move(must_stop)}
    {}

    /// Passes one batch of messages to `receive`.
    template <typename Receive>
    Flow read(Receive&& receive)
    {
        Batch batch;
        const Flow flow = fetch(batch);
        for (std::uint64_t i = 0; i < batch.count; ++i) {
            receive(Message{batch.messages[i]});
        }
        return flow;
    }

    bool can_seek_beginning() const;
    bool can_seek_forward() const;
    /// Returns false if it must be tried again later.
    bool seek_beginning();

private:
    struct Batch {
        bt_message_array_const messages = nullptr;
        std::uint64_t count = 0;

        ~Batch()
        {
            for (std::uint64_t i = 0; i < count; ++i) {
                put_ref(messages[i]);
            }
        }
    };

    Flow fetch(Batch& batch);
    bool is_cut_off();

    Owned<bt_message_iterator> iterator_;
    Producers producers_;
    std::function<bool()> must_stop_;
    std::optional<std::chrono::steady_clock::time_point> stopping_since_;
};

} // namespace babelcall::bt2
