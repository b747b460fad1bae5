#pragma once

#include <array>
#include <string>
#include <vector>

#include "components/source_queries.hpp"
#include "events/decoding_context.hpp"
#include "formats/recording/reader.hpp"

namespace babelcall::plugin {

class RecordingSource final : public bt2::Source {
public:
    static constexpr std::array params{
        bt2::ParamSpec{"inputs",
                       bt2::ParamType::Strings,
                       "Directories that babelcall-record wrote.",
                       {},
                       true},
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Read what babelcall-record wrote.",
        "Emits the recorded calls as named `ouroboros:*` events, in time order. babeltrace2 finds\n"
        "a recording by itself: `babeltrace2 trace`.",
        params};

    struct Input {
        std::string path;
        recording::Description description;
    };

    explicit RecordingSource(const bt2::Setup& setup);

    static components::QueryResult query(const bt2::Query& query);
    std::unique_ptr<bt2::Iterator> iterate(const bt2::IteratorSetup& setup) override;

private:
    events::DecodingOptions options_;
    std::vector<Input> inputs_;
};

} // namespace babelcall::plugin
