#pragma once

#include "bt2/sink.hpp"
#include "io/output.hpp"

namespace babelcall::test {

/// Prints each event's payload as a line of JSON, with `@name` and `@time`. It knows nothing of
/// Babelcall's events, and unlike the stock sinks it reads empty strings correctly.
class JsonSink final : public bt2::Sink {
public:
    static constexpr bt2::ClassInfo info{"Print events as JSON.", "For tests.", {}};

    explicit JsonSink(const bt2::Setup& setup) : Sink{setup} {}

private:
    void on_message(bt2::Message message) override;
    void on_idle() override { output_.flush(); }
    void finish(bt2::Ending) override { output_.commit(); }

    void append(bt2::Field field);
    void append_members(bt2::Field structure);

    io::Output output_{std::nullopt, false};
    std::optional<std::int64_t> latest_time_;
};

} // namespace babelcall::test
