#pragma once

#include <array>

#include "components/file_source.hpp"
#include "components/source_queries.hpp"

namespace babelcall::plugin {

class MojoSource final : public components::FileSource {
public:
    static constexpr std::array params{
        components::inputs_param,
        bt2::ParamSpec{"start-time", bt2::ParamType::String,
                       "When recording began, in ISO 8601; or \"mtime\" if it ended when the file\n"
                       "      was last written. Default: the Unix epoch."},
        bt2::ParamSpec{"frames", bt2::ParamType::Choice,
                       "\"ids\" is smaller and faster, but does not survive --begin.",
                       "inline|ids"},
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
