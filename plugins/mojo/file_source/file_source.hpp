#pragma once

#include <array>

#include "components/file_source.hpp"
#include "components/source_queries.hpp"
#include "profile_format.hpp"

namespace babelcall::plugin {

class MojoSource final : public components::FileSource {
public:
    static constexpr std::array params{
        components::inputs_param,
        start_time_param,
        frames_param,
        bt2::ParamSpec{"strict", bt2::ParamType::Boolean, "Fail if a file was cut short."},
        components::follow_param,
        components::merge_param,
    };
    static constexpr bt2::ClassInfo info{
        "Read Austin profiles (MOJO versions 1 to 4).",
        "Emits a `mojo:sample` event for each sampled stack, with metadata and asyncio tasks.\n"
        "babeltrace2 finds these files by their content: `babeltrace2 profile.mojo`.",
        params};

    explicit MojoSource(const bt2::Setup& setup);

    static components::QueryResult query(const bt2::Query& query);
};

} // namespace babelcall::plugin
