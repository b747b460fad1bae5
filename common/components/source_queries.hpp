#pragma once

#include <functional>
#include <string>

#include "bt2/component.hpp"
#include "components/file_format.hpp"

// The answers that make a FileSource behave as a stock source does.
namespace babelcall::components {

using QueryResult = bt2::Shared<bt2::ValueBuilder>;

/// A path that babeltrace2 offers to every source.
struct Candidate {
    std::string path;
    /// The user gave this very path, and not a directory above it.
    bool is_named;
    bool is_pipe;
    /// The `errno` that opening it would give, or 0.
    int access_error;
    const bt2::Logger& log;

    /// The first bytes of a regular file, decompressed; none if it cannot be opened.
    std::string head(std::size_t size) const;
};

/// Weights for `babeltrace.support-info`; the highest wins.
namespace weight {
inline constexpr double certain = 1;
inline constexpr double likely = 0.5;
/// Enough to get the file, so that the source can say what is wrong with it.
inline constexpr double near_miss = 0.2;
inline constexpr double last_resort = 0.1;
inline constexpr double none = 0;
} // namespace weight

/// Answers `babeltrace.support-info`. It never claims a directory, so never a CTF trace. The files
/// below one argument form a group, so that `merge` finds them in one component. A missing
/// file whose name holds `usual_name` is claimed too, so that it is an error.
QueryResult support_info(const bt2::Query& query, std::string_view usual_name,
                         const std::function<double(const Candidate&)>& weigh);

/// Answers `babeltrace.trace-infos`, reading each regular file to learn its time range.
QueryResult trace_infos(const bt2::Params& params, const FileFormat& format);

} // namespace babelcall::components
