#include "text_source/text_source.hpp"

#include <filesystem>

#include "formats/austin_text/recognition.hpp"
#include "formats/austin_text/text_parser.hpp"
#include "formats/kinds/file_kind.hpp"
#include "io/decoded_input.hpp"
#include "io/memory_input.hpp"
#include "io/pipes.hpp"

namespace babelcall::plugin {
namespace {

namespace weight = components::weight;

std::unique_ptr<ProfileFormat> make_format(const bt2::Params& params)
{
    const model::Mode mode = model::parse_mode(params.string("mode").value_or(""));
    return std::make_unique<ProfileFormat>(
        params, [mode](io::Input& input, const std::string& name, bool strict) {
            return std::make_unique<austin_text::TextParser>(input, name, strict, mode);
        });
}

/// The profiled program's own output may come first.
constexpr std::size_t long_head_size = std::size_t{1} << 20;
constexpr std::size_t short_head_size = std::size_t{16} << 10;

bool shows_a_profile(const austin_text::LineCounts& counts)
{
    return counts.headers + counts.samples > 0;
}

std::string peek_head(const std::string& path)
{
    const auto head_of = [](std::string_view bytes) {
        io::MemoryInput input{bytes};
        return io::read_head(input, long_head_size);
    };
    return head_of(io::peek_pipe(path, [&](std::string_view bytes) {
        const std::string head = head_of(bytes);
        // Do not keep the other sources waiting: `"p"` is in every Ouroboros record.
        return kinds::guess_kind(head) == kinds::FileKind::Mojo ||
               head.size() >= long_head_size / 2 || head.find("\"p\"") != std::string::npos ||
               shows_a_profile(austin_text::count_lines(head));
    }));
}

/// Whether this is likely what mojo2austin made of a file beside it, which would count twice.
bool has_mojo_twin(const std::filesystem::path& path)
{
    std::filesystem::path twin = path;
    if (twin.extension() == ".gz" || twin.extension() == ".zst") {
        twin.replace_extension();
    }
    std::error_code ignored;
    return twin.extension() != ".mojo" &&
           std::filesystem::exists(twin.replace_extension(".mojo"), ignored);
}

double weigh(const components::Candidate& candidate)
{
    const std::string head =
        candidate.is_pipe ? peek_head(candidate.path)
                          : candidate.head(candidate.is_named ? long_head_size : short_head_size);
    const kinds::FileKind kind = kinds::guess_kind(head);
    if (kind == kinds::FileKind::Mojo || kind == kinds::FileKind::Ctf) {
        return weight::none;
    }
    const austin_text::LineCounts counts = austin_text::count_lines(head);
    if (!candidate.is_named) {
        // Leave alone sums of stacks, which have no header, and a document that quotes a profile.
        const bool is_profile = counts.headers > 0 && counts.samples > 0 &&
                                counts.samples >= counts.others + counts.folded_stacks;
        return is_profile && !has_mojo_twin(candidate.path) ? weight::likely : weight::none;
    }
    if (shows_a_profile(counts)) {
        return weight::likely;
    }
    return counts.folded_stacks > 0 && counts.folded_stacks >= counts.others ? weight::near_miss
                                                                             : weight::none;
}

} // namespace

TextSource::TextSource(const bt2::Setup& setup) : FileSource{setup, make_format(setup.params)} {}

components::QueryResult TextSource::query(const bt2::Query& query)
{
    if (query.object == "babeltrace.support-info") {
        return components::support_info(query, ".austin", weigh);
    }
    if (query.object == "babeltrace.trace-infos") {
        const bt2::Params checked{query.params, params};
        return components::trace_infos(checked, *make_format(checked));
    }
    return {};
}

} // namespace babelcall::plugin
