#pragma once

#include <memory>

#include "bt2/message.hpp"
#include "model/record_handler.hpp"

namespace babelcall::events {

/// Turns messages into records, whichever source or trace they come from, and whichever form
/// their frames take. Equal frames have one address, which lasts as long as the reader.
class MessageDecoder {
public:
    explicit MessageDecoder(model::RecordHandler& handler);
    ~MessageDecoder();

    /// Returns whether the message held a record.
    bool read(bt2::Message message);

private:
    class State;

    std::unique_ptr<State> state_;
};

} // namespace babelcall::events
