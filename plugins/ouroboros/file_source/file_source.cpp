#include "file_source/file_source.hpp"

#include <cstring>

#include "components/block_reader.hpp"
#include "components/reader_cursor.hpp"
#include "events/event_writer.hpp"
#include "formats/kinds/file_kind.hpp"
#include "formats/ouroboros/trace_reader.hpp"
#include "io/memory_input.hpp"
#include "text/dates.hpp"

namespace babelcall::plugin {
namespace {

template <typename Reader>
class TraceCursor final : public components::ReaderCursor<Reader> {
public:
    using Base = components::ReaderCursor<Reader>;
    using Base::Base;

    void declare(bt2::StreamWriter& stream) const override
    {
        events::declare_events(stream, std::type_identity<typename Base::Record>{});
    }

    void send(bt2::StreamWriter& stream) override
    {
        events::send_event(stream, this->time(), this->current());
    }
};

class TraceFormat final : public components::FileFormat {
public:
    explicit TraceFormat(const bt2::Params& params)
    {
        options_.zone = text::load_time_zone(params.string("timezone"));
        options_.strict = params.flag("strict");
        if (const auto boot_time = params.string("boot-time")) {
            options_.boot_time = text::parse_instant("boot-time", *boot_time, options_.zone);
        }
        if (params.flag("follow")) {
            options_.patience = std::chrono::milliseconds{400};
        }
    }

    std::unique_ptr<components::RecordCursor> open(io::Input& input, const std::string& path,
                                                   const bt2::Downstream& downstream) const override
    {
        using ouroboros::TraceReader;
        if (downstream.wants_only_records && !downstream.is_muxed) {
            return std::make_unique<TraceCursor<components::BlockReader<TraceReader>>>(input, path,
                                                                                       options_);
        }
        return std::make_unique<TraceCursor<TraceReader>>(input, path, options_);
    }

private:
    ouroboros::ReadOptions options_;
};

struct LineCounts {
    std::size_t records = 0;
    std::size_t other_lines = 0;
};

LineCounts count_lines(std::string_view head)
{
    io::MemoryInput bytes{head};
    io::DecodedInput decoded{bytes, io::find_utf16_decoder, {}};
    ouroboros::Parser parser{
        decoded, {}, ouroboros::TimeReader{text::TimeZone{absl::UTCTimeZone()}, 0}};
    LineCounts counts;
    for (ouroboros::ParsedBlock batch;
         batch.status != io::ReadStatus::End && counts.records == 0;) {
        parser.read(batch);
        for (const ouroboros::ParsedRecord& parsed : batch.records) {
            const bool is_record = !std::holds_alternative<model::Malformed>(parsed.record) &&
                                   !std::holds_alternative<model::Other>(parsed.record);
            ++(is_record ? counts.records : counts.other_lines);
        }
    }
    return counts;
}

/// Gets a named file, so that the source can say what is wrong with it. One in a directory must
/// not fail the run.
double claim_or_warn(const components::Candidate& candidate, std::string_view fault)
{
    if (candidate.is_named) {
        return components::weight::last_resort;
    }
    candidate.log.warning("`{}` is left out: {}", candidate.path, fault);
    return components::weight::none;
}

double weigh(const components::Candidate& candidate)
{
    // source.mojo.file looks into pipes. A trace may start with any text, so the rest are ours.
    if (candidate.is_pipe) {
        return components::weight::last_resort;
    }
    // Speaking for the other sources too, so that it is said once.
    if (candidate.access_error != 0) {
        return claim_or_warn(candidate, std::strerror(candidate.access_error));
    }
    // A directory may hold thousands, and most show what they are at once.
    const std::string start = candidate.head(1024);
    const LineCounts first = count_lines(start.substr(0, start.rfind('\n') + 1));
    if (first.records > 2 && first.other_lines == 0) {
        return components::weight::likely;
    }
    const std::string head = candidate.head(std::size_t{16} << 10);
    const kinds::FileKind kind = kinds::guess_kind(head);
    if (kind == kinds::FileKind::Mojo || kind == kinds::FileKind::Ctf) {
        return components::weight::none;
    }
    const bool has_usual_name = candidate.path.find("debug.info") != std::string::npos;
    LineCounts counts = count_lines(head);
    if (counts.records == 0) {
        // A kernel capture can start with a whole boot log.
        counts = count_lines(candidate.head(std::size_t{candidate.is_named ? 4096U : 256U} << 10));
    }
    // In a directory, leave alone a document that merely quotes a record or two.
    if (counts.records > 0 &&
        (candidate.is_named || has_usual_name || counts.records >= counts.other_lines)) {
        return components::weight::likely;
    }
    if (kind == kinds::FileKind::OtherArchive ||
        (candidate.path.ends_with("debug.info") && kind != kinds::FileKind::Empty &&
         kind != kinds::FileKind::AustinText)) {
        return claim_or_warn(candidate, "it looks like " + kinds::describe_content(head));
    }
    const bool is_json = kind == kinds::FileKind::JsonArray ||
                         kind == kinds::FileKind::PrettyJson || kind == kinds::FileKind::JsonLines;
    const bool is_near = has_usual_name || kind == kinds::FileKind::Empty ||
                         kind == kinds::FileKind::UnmarkedUtf16 ||
                         (is_json && head.find("\"p\"") != std::string::npos);
    return candidate.is_named && is_near ? components::weight::last_resort
                                         : components::weight::none;
}

} // namespace

OuroborosSource::OuroborosSource(const bt2::Setup& setup)
    : FileSource{setup, std::make_unique<TraceFormat>(setup.params)}
{}

components::QueryResult OuroborosSource::query(const bt2::Query& query)
{
    if (query.object == "babeltrace.support-info") {
        return components::support_info(query, "debug.info", weigh);
    }
    if (query.object == "babeltrace.trace-infos") {
        const bt2::Params checked{query.params, params};
        return components::trace_infos(checked, TraceFormat{checked});
    }
    return {};
}

} // namespace babelcall::plugin
