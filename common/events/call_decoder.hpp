#pragma once

#include <deque>
#include <vector>

#include "events/decoder.hpp"

namespace babelcall::events {

/// Decodes `ouroboros:*`, and the `calls:cut` that a filter adds to any calls.
class CallDecoder final : public Decoder {
public:
    CallDecoder(model::RecordHandler& handler, const std::deque<model::Origin>& origins)
        : handler_{handler}, origins_{origins}
    {}

    Decode bind(bt2::EventClass type, bt2::StreamClass) override;

private:
    model::RecordHandler& handler_;
    const std::deque<model::Origin>& origins_;
    std::vector<std::string_view> words_;
};

} // namespace babelcall::events
