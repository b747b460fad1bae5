#pragma once

#include <memory>

#include "bt2/message.hpp"
#include "calls/record_handler.hpp"

namespace babelcall::calls {

/// Turns messages into records, whichever source or trace they come from, and whichever form
/// their frames take. Equal frames have one address, which lasts as long as the reader.
class Reader {
public:
    explicit Reader(RecordHandler& handler);
    ~Reader();

    /// Returns whether the message held a record.
    bool read(bt2::Message message);

private:
    class State;

    std::unique_ptr<State> state_;
};

} // namespace babelcall::calls
