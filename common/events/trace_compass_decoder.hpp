#pragma once

#include <string>

#include <absl/container/node_hash_map.h>

#include "events/decoder.hpp"
#include "events/thread_contexts.hpp"

namespace babelcall::events {

/// Decodes what sink.calls.tracecompass writes. Its events bear LTTng's names, but their addresses
/// are made up and each entry names its function, so this must come before FunctionDecoder.
class TraceCompassDecoder final : public Decoder {
public:
    TraceCompassDecoder(model::RecordHandler& handler, ThreadContexts& threads)
        : handler_{handler}, threads_{threads}
    {}

    Decode bind(bt2::EventClass type, bt2::StreamClass stream_type) override;

private:
    struct Function {
        std::string name;
        std::string symbol;
        model::SourceLocation source;
    };

    Decode bind_entry(bt2::FieldClass payload, const ThreadSlots& slots);
    Decode bind_exit(bt2::FieldClass payload, const ThreadSlots& slots);

    model::RecordHandler& handler_;
    ThreadContexts& threads_;
    /// By origin and address.
    absl::node_hash_map<std::pair<std::uint32_t, std::uint64_t>, Function> functions_;
};

} // namespace babelcall::events
