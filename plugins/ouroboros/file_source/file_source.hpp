#pragma once

#include <array>

#include "components/file_source.hpp"
#include "components/source_queries.hpp"

namespace babelcall::plugin {

class OuroborosSource final : public components::FileSource {
public:
    static constexpr std::array params{
        components::inputs_param,
        bt2::ParamSpec{"timezone", bt2::ParamType::String,
                       "Where the file was written: an IANA name or an offset. Default: local."},
        bt2::ParamSpec{"boot-time", bt2::ParamType::String,
                       "The ISO 8601 origin of `uptime+` times. Default: the Unix epoch."},
        bt2::ParamSpec{"strict", bt2::ParamType::Boolean, "Fail at the first malformed line."},
        components::follow_param,
        components::merge_param,
    };
    static constexpr bt2::ClassInfo info{
        "Read Ouroboros call traces (debug.info).",
        "Pairs entries with exits, gives each a time, and emits `ouroboros:*` events in time\n"
        "order. babeltrace2 finds these files by their content: `babeltrace2 debug.info`.",
        params};

    explicit OuroborosSource(const bt2::Setup& setup);

    static components::QueryResult query(const bt2::Query& query);
};

} // namespace babelcall::plugin
