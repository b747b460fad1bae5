#include "recording/recording_source.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "components/file_source.hpp"
#include "formats/recording/layout.hpp"
#include "recording/recording_iterator.hpp"

namespace babelcall::plugin {
namespace {

namespace fs = std::filesystem;

RecordingSource::Input open_recording(const std::string& path)
{
    if (const auto description = recording::describe(path)) {
        return {path, *description};
    }
    if (::access(path.c_str(), R_OK | X_OK) != 0) {
        base::throw_system_error("open", path);
    }
    throw base::Error{"`{}` is not a recording of babelcall-record", path};
}

components::QueryResult support_info(const bt2::Query& query)
{
    const std::string path{query.params["input"].string().value_or("")};
    const bool is_recording =
        query.params["type"].string() == "directory" && recording::describe(path);
    components::QueryResult result = bt2::ValueBuilder::new_map();
    result->set_real("weight",
                     is_recording ? components::weight::certain : components::weight::none);
    return result;
}

components::QueryResult trace_infos(const bt2::Params& params)
{
    const std::vector<std::string> paths = params.strings("inputs");
    const std::vector<std::string> ports = components::port_names(params);
    components::QueryResult traces = bt2::ValueBuilder::new_array();
    for (std::size_t i = 0; i < paths.size(); ++i) {
        const bt2::ValueBuilder stream =
            traces->append_map().add_array("stream-infos").append_map();
        stream.set_string("port-name", ports[i]);
        recording::StreamReader reader{fs::path{paths[i]} / recording::batches_file,
                                       open_recording(paths[i]).description.epoch_offset};
        if (reader.advance()) {
            const bt2::ValueBuilder bounds = stream.add_map("range-ns");
            bounds.set_integer("begin", reader.time());
            std::int64_t end = 0;
            do {
                end = std::max(end, reader.event().end_time);
            } while (reader.advance());
            bounds.set_integer("end", std::max(end, reader.time()));
        }
    }
    return traces;
}

} // namespace

RecordingSource::RecordingSource(const bt2::Setup& setup) : Source{setup}, options_{setup}
{
    for (const std::string& path : setup.params.strings("inputs")) {
        inputs_.push_back(open_recording(path));
    }
    for (const std::string& name : components::port_names(setup.params)) {
        add_port(name);
    }
}

components::QueryResult RecordingSource::query(const bt2::Query& query)
{
    if (query.object == "babeltrace.support-info") {
        return support_info(query);
    }
    return query.object == "babeltrace.trace-infos" ? trace_infos({query.params, params})
                                                    : components::QueryResult{};
}

std::unique_ptr<bt2::Iterator> RecordingSource::iterate(const bt2::IteratorSetup& setup)
{
    return std::make_unique<RecordingIterator>(setup, inputs_[setup.port_index], options_, log());
}

} // namespace babelcall::plugin
