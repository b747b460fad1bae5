#include "events/origins.hpp"

#include <algorithm>

#include "events/schemas.hpp"
#include "formats/recording/layout.hpp"

namespace babelcall::events {
namespace {

std::string lttng_identity(bt2::Trace trace)
{
    if (const auto name = trace.environment("trace_name").string();
        name && name->starts_with(recording::session_prefix) &&
        name->size() == recording::session_prefix.size() + recording::id_size) {
        return std::string{name->substr(recording::session_prefix.size())};
    }
    std::string identity;
    for (const char* const key : {"hostname", "trace_creation_datetime", "tracer_buffering_scheme",
                                  "tracer_buffering_id", "architecture_bit_width"}) {
        const bt2::Value value = trace.environment(key);
        const auto number = value.integer();
        identity += number ? std::to_string(*number) : std::string{value.string().value_or("")};
        identity += '/';
    }
    return identity;
}

Origins::Input input_of(bt2::Stream stream)
{
    const bt2::Trace trace = stream.trace();
    // Sources name a stream after its file. That is the input, or lies in the input's folder.
    std::string_view path = stream.name();
    const std::size_t slash = path.rfind('/');
    if (slash != std::string_view::npos && path.substr(slash + 1) != trace.name()) {
        path = path.substr(0, slash);
    }
    // A trace read from CTF has its name only in its environment.
    const std::string name{trace.environment("trace_name").string().value_or(trace.name())};
    return {path.empty() ? name : std::string{path}, name};
}

} // namespace

void Origins::note(bt2::Stream stream)
{
    // Once a stream has ended, another may take its address.
    latest_ = {};
    index_of(stream);
}

std::size_t Origins::index_of(bt2::Stream stream)
{
    const bt2::Trace trace = stream.trace();
    const auto [known, is_new] = indexes_.try_emplace(trace.raw(), traces_.size());
    if (is_new) {
        const auto recorded = trace.environment(recording::id_key).string();
        const auto expanded = trace.environment(expanded_from_key).string();
        const Kind kind = recorded                        ? Kind::Recording
                          : expanded                      ? Kind::Expanded
                          : trace.environment("hostname") ? Kind::Lttng
                                                          : Kind::Other;
        traces_.push_back({bt2::Shared{trace}, input_of(stream), kind,
                           std::string{recorded.value_or(expanded.value_or(lttng_identity(trace)))},
                           stream.type().declares(Schema<model::CallCut>::name)});
    }
    return known->second;
}

std::vector<std::size_t> Origins::group_of(std::size_t index) const
{
    const KnownTrace& own = traces_[index];
    std::vector<std::size_t> group;
    for (const Kind kind : {Kind::Recording, Kind::Lttng, Kind::Expanded}) {
        // Two runs in one second have one identity, so the trace that lies nearest is taken.
        std::optional<std::pair<std::ptrdiff_t, std::size_t>> nearest;
        for (std::size_t i = 0; i < traces_.size() && own.kind != Kind::Other; ++i) {
            const KnownTrace& other = traces_[i];
            if (other.kind == kind && other.identity == own.identity &&
                (kind != own.kind || i == index)) {
                const std::string path = own.input.path + '/';
                const std::string other_path = other.input.path + '/';
                const auto shared = std::ranges::mismatch(path, other_path).in1;
                nearest = std::max(nearest, std::optional{std::pair{shared - path.begin(), i}});
            }
        }
        if (nearest) {
            group.push_back(nearest->second);
        }
    }
    return group.empty() ? std::vector{index} : group;
}

model::Origin& Origins::find(bt2::Stream stream)
{
    const std::size_t index = index_of(stream);
    if (!traces_[index].origin) {
        KnownTrace& first = traces_[group_of(index).front()];
        if (!first.origin) {
            first.origin = &origins_.emplace_back(model::Origin{
                .index = static_cast<std::uint32_t>(origins_.size()),
                .name = first.input.name,
                .path = first.input.path,
                .hostname = std::string{first.trace->environment("hostname").string().value_or("")},
                .states_ends = first.kind == Kind::Recording});
            identities_.push_back(first.identity);
            describe_(*first.trace, *first.origin);
        }
        traces_[index].origin = first.origin;
    }
    latest_ = {stream, traces_[index].origin};
    return *latest_.second;
}

std::vector<Origins::Input> Origins::inputs() const
{
    std::vector<Input> inputs;
    for (std::size_t i = 0; i < traces_.size(); ++i) {
        if (!traces_[i].holds_only_cuts && group_of(i).front() == i) {
            inputs.push_back(traces_[i].input);
        }
    }
    return inputs;
}

bool Origins::is_expanded(bt2::Trace trace) const
{
    const auto known = indexes_.find(trace.raw());
    return known != indexes_.end() &&
           traces_[group_of(known->second).back()].kind == Kind::Expanded;
}

} // namespace babelcall::events
