#pragma once

#include "formats/batch/event.hpp"

namespace babelcall::record {

/// Where batches go. Times are on the monotonic clock. Any method may throw.
class Output {
public:
    virtual ~Output() = default;

    virtual void write(const batch::Event& event) = 0;
    /// For notes of threads' new names, which a reader should have before any call.
    virtual void write_names(const batch::Event& event) { write(event); }
    /// No later batch has a record before this time.
    virtual void advance_to(std::int64_t /*time*/) {}
    /// Whether it has gained a reader that has had no notes.
    virtual bool has_new_reader() { return false; }
    /// Whether it waits for all that has been read, to do something with it.
    virtual bool wants_all() const { return false; }
    /// All that has been read up to this time has come, since it wanted that or the recording ends.
    virtual void take_all(std::int64_t /*time*/, bool /*is_final*/) {}
    /// The recorder has had SIGUSR2. Returns whether that means anything here.
    virtual bool take_request() { return false; }
};

} // namespace babelcall::record
