#pragma once

#include <array>

#include "components/file_source.hpp"
#include "components/source_queries.hpp"
#include "profile_format.hpp"

namespace babelcall::plugin {

class TextSource final : public components::FileSource {
public:
    static constexpr std::array params{
        components::inputs_param,
        bt2::ParamSpec{"mode", bt2::ParamType::Choice,
                       "What the numbers are, in a file that has no `# mode:` line.",
                       "wall|cpu|memory|full"},
        start_time_param,
        frames_param,
        bt2::ParamSpec{"strict", bt2::ParamType::Boolean,
                       "Fail at the first line that is not a sample, or if a file was cut short."},
        components::follow_param,
        components::merge_param,
    };
    static constexpr bt2::ClassInfo info{
        "Read the text that Austin, mojo2austin and echion write.",
        "Emits the same events as source.mojo.file.\n"
        "babeltrace2 finds these files by their content: `babeltrace2 profile.austin`.",
        params};

    explicit TextSource(const bt2::Setup& setup);

    static components::QueryResult query(const bt2::Query& query);
};

} // namespace babelcall::plugin
