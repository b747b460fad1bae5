#pragma once

#include <deque>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "events/decoder.hpp"
#include "events/expanded.hpp"
#include "events/function_decoder.hpp"

namespace babelcall::events {

/// Decodes `ouroboros:*`, and the `calls:cut` that a filter adds to any calls.
class CallDecoder final : public Decoder {
public:
    CallDecoder(model::RecordHandler& handler, const std::deque<model::Origin>& origins,
                ThreadContexts& threads, FunctionDecoder& functions)
        : handler_{handler}, origins_{origins}, threads_{threads}, functions_{functions}
    {}

    Decode bind(bt2::EventClass type, bt2::StreamClass stream_type) override;

private:
    Decode bind_entry(bt2::EventClass type, bt2::StreamClass stream_type);
    void pass_expanded(const model::Stamp& stamp, const ExpandedEntry& entry);

    model::RecordHandler& handler_;
    const std::deque<model::Origin>& origins_;
    ThreadContexts& threads_;
    FunctionDecoder& functions_;
    std::vector<std::string_view> words_;
    /// Of expanded calls, by function, file and line. A site belongs to one function.
    using SiteKey = std::tuple<std::string, std::string, std::int64_t>;
    absl::node_hash_map<SiteKey, model::CallSite> sites_;
    SiteKey site_key_;
};

} // namespace babelcall::events
