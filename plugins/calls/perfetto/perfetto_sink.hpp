#pragma once

#include <array>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "analysis/unique_names.hpp"
#include "components/slice_sink.hpp"

namespace babelcall::plugin {

/// Writes one sequence of Perfetto's track events. A packet's time is the step from the one before,
/// and names are numbers, so a call without values takes about 35 bytes.
class PerfettoSink final : public components::SliceSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Write a timeline in Perfetto's own format.",
        "Draws what sink.calls.trace-event does, in a small part of its size and time.", params};

    explicit PerfettoSink(const bt2::Setup& setup);

private:
    /// A function, and a line of it.
    using Location = std::pair<const analysis::Function*, std::int64_t>;

    struct BeginFields {
        std::int64_t line = -1;
        /// Those that all its begins at that line share, encoded.
        std::string encoded;
    };

    void name_process(std::int64_t pid, std::string_view name) override;
    void name_row(const Row& row, std::string_view name) override;
    void begin_slice(const Row& row, const analysis::Span& span) override;
    void end_slice(const Row& row, const analysis::Span& span,
                   const analysis::SpanEnd& end) override;
    void add_instant(const Instant& instant) override;
    void count_memory(std::int64_t pid, std::int64_t time, std::int64_t bytes) override;
    void write_so_far() override { release(); }
    void write_rest() override { release(); }

    /// `write_fields` gets the descriptor.
    template <typename WriteFields>
    void describe_track(std::uint64_t uuid, WriteFields write_fields);
    void encode_begin(const analysis::Span& span, BeginFields& fields);
    /// Leaves out an empty text.
    void annotate(const Detail& detail);
    /// Its fields are `shared`, and then `fields_`, which this clears.
    void add_event(std::int64_t time, std::uint64_t track, std::uint8_t type,
                   std::string_view shared = {});
    /// Writes the names that the held packets lack, and then those.
    void release();

    analysis::UniqueNames labels_{spans().catalog()};
    std::string held_;
    std::string fields_;
    /// What the next step counts from.
    std::uint64_t clock_ = 0;
    /// By the function's index.
    std::vector<BeginFields> begins_;
    absl::flat_hash_map<Location, std::uint64_t> locations_;
    std::vector<Location> new_locations_;
    std::vector<const analysis::Function*> new_functions_;
    absl::flat_hash_set<std::uint64_t> described_tracks_;
};

} // namespace babelcall::plugin
