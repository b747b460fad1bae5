#pragma once

#include <span>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "pprof/gzip_writer.hpp"

namespace babelcall::plugin::pprof {

/// Streams the `Profile` message of pprof's profile.proto, gzipped. The entries of repeated fields
/// may be mixed, so each is written when it is added.
class ProfileWriter {
public:
    /// Places in the table of strings.
    struct Label {
        std::int64_t key;
        std::int64_t value;
    };

    explicit ProfileWriter(io::Output& output);

    Label label(std::string_view key, std::string_view value);
    void add_sample_type(std::string_view type, std::string_view unit, bool is_default);
    void set_period(std::string_view type, std::string_view unit, std::int64_t period);
    void set_time(std::int64_t begin_ns, std::int64_t duration_ns);
    void add_comment(std::string_view comment);
    /// These two return an id, which is never 0.
    std::uint64_t add_function(std::string_view name, std::string_view whole_name,
                               std::string_view file, std::int64_t line);
    std::uint64_t add_location(std::uint64_t function_id, std::int64_t line);
    /// `locations` has the outermost first, and `values` one for each sample type.
    void add_sample(std::span<const std::uint64_t> locations, std::span<const std::int64_t> values,
                    std::span<const Label> labels);
    void finish();

private:
    std::int64_t intern(std::string_view text);
    void add_value_type(std::uint32_t field, std::string_view type, std::string_view unit);

    GzipWriter gzip_;
    /// Encoded, and not yet compressed.
    std::string pending_;
    absl::flat_hash_map<std::string, std::int64_t> strings_;
    std::uint64_t functions_ = 0;
    std::uint64_t locations_ = 0;
};

} // namespace babelcall::plugin::pprof
