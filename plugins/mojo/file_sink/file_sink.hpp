#pragma once

#include <array>
#include <optional>

#include "components/file_sink.hpp"
#include "formats/mojo/encoder.hpp"

namespace babelcall::plugin {

class MojoSink final : model::RecordHandler, public components::FileSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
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
    void on_metadata(const model::Stamp& stamp, const model::Metadata& metadata) override;
    void on_sample(const model::Stamp& stamp, const model::Sample& sample) override;
    void on_task_stack(const model::Stamp& stamp, const model::TaskStack& stack) override;
    void on_task_waiters(const model::Stamp& stamp, const model::TaskWaiters& waiters) override;
    void write_end() override;

    mojo::Encoder& encoder(const model::Origin& origin);
    void restore_settings(const model::Origin& origin);

    std::optional<int> version_;
    std::optional<mojo::Encoder> encoder_;
    std::optional<model::Mode> mode_;
    bool has_interval_ = false;
    bool has_austin_version_ = false;
    bool has_samples_ = false;
    std::uint64_t dropped_reports_ = 0;
};

} // namespace babelcall::plugin
