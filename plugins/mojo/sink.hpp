#pragma once

#include <array>
#include <optional>

#include "calls/file_sink.hpp"
#include "mojo/encoder.hpp"

namespace babelcall::plugin {

class MojoSink final : calls::RecordHandler, public calls::FileSink {
public:
    static constexpr std::array params{
        calls::path_param,
        calls::overwrite_param,
        bt2::ParamSpec{"version", bt2::ParamType::Count,
                       "3 or 4; only 4 holds asyncio tasks. Default: 4 if the input was, else 3."},
    };
    static constexpr bt2::ClassInfo info{
        "Write samples as an Austin profile (MOJO).",
        "With --begin and --end, or filter.calls.select, this cuts a huge profile down to one\n"
        "that Austin's own tools can load.",
        params};

    explicit MojoSink(const bt2::Setup& setup);

private:
    void on_metadata(const calls::Stamp& stamp, const mojo::Metadata& metadata) override;
    void on_sample(const calls::Stamp& stamp, const mojo::Sample& sample) override;
    void on_task_stack(const calls::Stamp& stamp, const mojo::TaskStack& stack) override;
    void on_task_waiters(const calls::Stamp& stamp, const mojo::TaskWaiters& waiters) override;
    void write_end() override;

    mojo::Encoder& encoder(const calls::Origin& origin);
    void restore_settings(const calls::Origin& origin);

    std::optional<int> version_;
    std::optional<mojo::Encoder> encoder_;
    std::optional<mojo::Mode> mode_;
    bool has_interval_ = false;
    bool has_austin_version_ = false;
    bool has_samples_ = false;
    std::uint64_t dropped_reports_ = 0;
};

} // namespace babelcall::plugin
