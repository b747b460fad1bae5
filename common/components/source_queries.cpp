#include "components/source_queries.hpp"

#include <algorithm>
#include <filesystem>
#include <limits>

#include <unistd.h>

#include "base/error.hpp"
#include "components/file_source.hpp"
#include "io/decoded_input.hpp"
#include "io/pipes.hpp"

namespace babelcall::components {
namespace {

struct TimeRange {
    std::int64_t begin = std::numeric_limits<std::int64_t>::max();
    std::int64_t end = 0;
};

void widen(TimeRange& range, const FileFormat& format, const std::string& path)
{
    const OpenInput input{format, path, false, {.wants_only_records = false}};
    bool has_record = false;
    try {
        for (; input.cursor->advance() != io::ReadStatus::End; has_record = true) {
            const std::int64_t time = input.cursor->time();
            range = {std::min(range.begin, time), std::max(range.end, time)};
        }
    } catch (const base::Error&) {
        // The stream will hold what comes before the fault, and report it.
        if (!has_record) {
            throw;
        }
    }
}

} // namespace

std::string Candidate::head(std::size_t size) const
{
    if (access_error != 0) {
        return {};
    }
    io::FileInput file{path, false};
    return io::read_head(file, size);
}

QueryResult support_info(const bt2::Query& query, std::string_view usual_name,
                         const std::function<double(const Candidate&)>& weigh)
{
    const auto type = query.params["type"].string();
    const auto path = query.params["input"].string();
    if (!type || !path) {
        throw base::Error{"The query needs the string parameters `type` and `input`"};
    }
    // Each argument is offered as a string first. Files found in a directory are not.
    thread_local std::uint64_t argument_count = 0;
    Candidate candidate{std::string{*path}, type == "string", false, 0, query.log};
    argument_count += candidate.is_named ? 1 : 0;
    candidate.is_pipe = candidate.is_named && io::is_pipe(candidate.path);
    std::error_code error;
    const bool is_file =
        type != "directory" && (std::filesystem::is_regular_file(candidate.path, error) ||
                                error == std::errc::permission_denied);
    if (is_file && ::access(candidate.path.c_str(), R_OK) != 0) {
        candidate.access_error = errno;
    }
    // babeltrace2 would only warn, and go on with the other inputs.
    const bool is_missing = candidate.is_named && error == std::errc::no_such_file_or_directory &&
                            path->find(usual_name, path->rfind('/') + 1) != std::string_view::npos;
    const double found = is_file || candidate.is_pipe ? weigh(candidate)
                         : is_missing                 ? weight::last_resort
                                                      : weight::none;
    QueryResult result = bt2::ValueBuilder::new_map();
    result->set_real("weight", found);
    // A group shares its parameters, so it must not reach beyond one argument.
    if (found > weight::none && !candidate.is_named && argument_count > 0) {
        result->set_string("group", fmt::format("argument {}", argument_count));
    }
    return result;
}

QueryResult trace_infos(const bt2::Params& params, const FileFormat& format)
{
    const auto paths = params.strings("inputs");
    const auto ports = port_names(params);
    QueryResult traces = bt2::ValueBuilder::new_array();
    for (std::size_t i = 0; i < ports.size(); ++i) {
        const bt2::ValueBuilder stream =
            traces->append_map().add_array("stream-infos").append_map();
        stream.set_string("port-name", ports[i]);
        const auto inputs = std::span{paths}.subspan(i, paths.size() / ports.size());
        if (params.flag("follow") || std::ranges::any_of(inputs, io::is_pipe)) {
            continue;
        }
        TimeRange range;
        for (const std::string& path : inputs) {
            widen(range, format, path);
        }
        if (range.begin <= range.end) {
            const bt2::ValueBuilder bounds = stream.add_map("range-ns");
            bounds.set_integer("begin", range.begin);
            bounds.set_integer("end", range.end);
        }
    }
    return traces;
}

} // namespace babelcall::components
