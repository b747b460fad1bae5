#pragma once

#include <cstdint>

#include "bt2/message.hpp"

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
class Upstream {
public:
    explicit Upstream(Owned<bt_message_iterator> iterator) : iterator_{std::move(iterator)} {}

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

    Owned<bt_message_iterator> iterator_;
};

} // namespace babelcall::bt2
