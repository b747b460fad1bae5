#include "file_source/file_source.hpp"

#include "formats/kinds/file_kind.hpp"
#include "formats/mojo/wire.hpp"
#include "io/decoded_input.hpp"
#include "io/memory_input.hpp"
#include "io/pipes.hpp"

namespace babelcall::plugin {
namespace {

constexpr std::size_t head_size = 16;

std::string peek_head(const std::string& path)
{
    const auto head_of = [](std::string_view bytes) {
        io::MemoryInput input{bytes};
        return io::read_head(input, head_size);
    };
    return head_of(io::peek_pipe(
        path, [&](std::string_view bytes) { return head_of(bytes).size() > mojo::magic.size(); }));
}

double weigh(const components::Candidate& candidate)
{
    const std::string head =
        candidate.is_pipe ? peek_head(candidate.path) : candidate.head(head_size);
    const kinds::FileKind kind = kinds::guess_kind(head);
    if (kind == kinds::FileKind::Mojo) {
        return components::weight::certain;
    }
    // Only the descriptor that peeked at an empty FIFO can still see that its writer has left.
    const bool is_near = candidate.path.ends_with(".mojo") ||
                         (!head.empty() && mojo::magic.starts_with(head.substr(0, 3))) ||
                         (candidate.is_pipe && head.empty());
    return candidate.is_named && is_near ? components::weight::near_miss : components::weight::none;
}

} // namespace

MojoSource::MojoSource(const bt2::Setup& setup)
    : FileSource{setup, std::make_unique<ProfileFormat>(setup.params)}
{}

components::QueryResult MojoSource::query(const bt2::Query& query)
{
    if (query.object == "babeltrace.support-info") {
        return components::support_info(query, ".mojo", weigh);
    }
    if (query.object == "babeltrace.trace-infos") {
        const bt2::Params checked{query.params, params};
        return components::trace_infos(checked, ProfileFormat{checked});
    }
    return {};
}

} // namespace babelcall::plugin
