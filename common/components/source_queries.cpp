#include "components/source_queries.hpp"

#include <filesystem>

#include <unistd.h>

#include "base/error.hpp"
#include "components/file_iterator.hpp"
#include "components/file_source.hpp"
#include "io/file_kind.hpp"

namespace babelcall::components {
namespace {

struct TimeRange {
    std::int64_t begin;
    std::int64_t end;
};

std::optional<TimeRange> time_range(const FileFormat& format, const std::string& path)
{
    const OpenInput input{format, path, false};
    std::optional<TimeRange> range;
    try {
        while (input.cursor->advance() != io::ReadStatus::End) {
            const std::int64_t time = input.cursor->time();
            range = TimeRange{range ? range->begin : time, time};
        }
    } catch (const base::Error&) {
        // The stream will hold what comes before the fault, and report it.
        if (!range) {
            throw;
        }
    }
    return range;
}

} // namespace

std::string Candidate::head(std::size_t size) const
{
    io::FileInput file{path, false};
    return io::read_head(file, size);
}

QueryResult support_info(const bt2::Query& query,
                         const std::function<double(const Candidate&)>& weigh)
{
    const auto type = query.params["type"].string();
    const auto path = query.params["input"].string();
    if (!type || !path) {
        throw base::Error{"The query needs the string parameters `type` and `input`"};
    }
    // Each argument is offered as a string first. Files found in a directory are not.
    Candidate candidate{std::string{*path}, type == "string"};
    candidate.is_pipe = candidate.is_named && io::is_pipe(candidate.path);
    std::error_code ignored;
    const bool is_readable_file = type != "directory" &&
                                  std::filesystem::is_regular_file(candidate.path, ignored) &&
                                  ::access(candidate.path.c_str(), R_OK) == 0;
    QueryResult result = bt2::ValueBuilder::new_map();
    result->set_real("weight",
                     is_readable_file || candidate.is_pipe ? weigh(candidate) : weight::none);
    return result;
}

QueryResult trace_infos(const bt2::Params& params, const FileFormat& format)
{
    const auto paths = params.strings("inputs");
    const auto ports = port_names(paths);
    QueryResult traces = bt2::ValueBuilder::new_array();
    for (std::size_t i = 0; i < paths.size(); ++i) {
        const bt2::ValueBuilder stream =
            traces->append_map().add_array("stream-infos").append_map();
        stream.set_string("port-name", ports[i]);
        if (params.flag("follow") || io::is_pipe(paths[i])) {
            continue;
        }
        if (const auto range = time_range(format, paths[i])) {
            const bt2::ValueBuilder bounds = stream.add_map("range-ns");
            bounds.set_integer("begin", range->begin);
            bounds.set_integer("end", range->end);
        }
    }
    return traces;
}

} // namespace babelcall::components
