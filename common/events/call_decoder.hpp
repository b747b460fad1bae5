#pragma once

#include <deque>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "events/decoder.hpp"
#include "events/expanded.hpp"
#include "events/thread_contexts.hpp"

namespace babelcall::events {

/// Decodes `ouroboros:*`, and the `calls:cut` that a filter adds to any calls.
class CallDecoder final : public Decoder {
public:
    CallDecoder(model::RecordHandler& handler, const std::deque<model::Origin>& origins,
                ThreadContexts& threads)
        : handler_{handler}, origins_{origins}, threads_{threads}
    {}

    Decode bind(bt2::EventClass type, bt2::StreamClass stream_type) override;

private:
    Decode bind_entry(bt2::EventClass type, bt2::StreamClass stream_type);
    const model::SourceLocation& keep(std::string_view function,
                                      const model::SourceLocation& source);
    void pass_expanded(const model::Stamp& stamp, const ExpandedEntry& entry);

    model::RecordHandler& handler_;
    const std::deque<model::Origin>& origins_;
    ThreadContexts& threads_;
    std::vector<std::string_view> words_;
    /// Of expanded calls, by function, file and line.
    using SourceKey = std::tuple<std::string, std::string, std::int64_t>;
    absl::node_hash_map<SourceKey, std::pair<std::string, model::SourceLocation>> sources_;
    SourceKey source_key_;
};

} // namespace babelcall::events
