#pragma once

#include <string>

#include <absl/container/flat_hash_set.h>

#include "events/decoder.hpp"
#include "events/thread_contexts.hpp"

namespace babelcall::events {

/// Makes a mark of any event that names its thread, so it must come after every other decoder.
class InstantDecoder final : public Decoder {
public:
    InstantDecoder(model::RecordHandler& handler, ThreadContexts& threads)
        : handler_{handler}, threads_{threads}
    {}

    void describe(bt2::Trace trace, model::Origin& origin) override;
    Decode bind(bt2::EventClass type, bt2::StreamClass stream_type) override;

private:
    model::RecordHandler& handler_;
    ThreadContexts& threads_;
    /// A kernel trace holds no calls to put its events in.
    absl::flat_hash_set<std::uint32_t> kernel_origins_;
    std::string text_;
};

} // namespace babelcall::events
