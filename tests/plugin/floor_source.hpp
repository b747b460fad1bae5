#pragma once

#include <array>

#include "bt2/iterator.hpp"
#include "events/schemas.hpp"

namespace babelcall::test {

/// Sends made-up events of the real sources' shapes and reads nothing. It shows the benchmark
/// what Babeltrace's messages cost by themselves.
class FloorSource final : public bt2::Source {
public:
    static constexpr std::array params{
        bt2::ParamSpec{"count", bt2::ParamType::Count, "How many events.", {}, true},
        bt2::ParamSpec{"depth", bt2::ParamType::Count, "Send samples this deep, and not calls."},
        bt2::ParamSpec{"frames", bt2::ParamType::Choice, "The samples' form.", "inline|ids"},
    };
    static constexpr bt2::ClassInfo info{"Send constant events.", "For the benchmark.", params};

    struct Options {
        std::uint64_t count;
        std::optional<std::uint64_t> depth;
        events::FrameForm form;
    };

    explicit FloorSource(const bt2::Setup& setup);

    std::unique_ptr<bt2::Iterator> iterate(const bt2::IteratorSetup& setup) override;
    static bt2::Shared<bt2::ValueBuilder> query(const bt2::Query&) { return {}; }

private:
    Options options_;
};

} // namespace babelcall::test
