#include "trace_copy.hpp"

#include "formats/ctf/packet.hpp"

namespace babelcall::plugin {
namespace {

/// CTF 1.8 has no place for a trace's name; LTTng uses this key of the environment.
constexpr const char* name_key = "trace_name";

ctf::Clock clock_from(bt2::ClockClass clock)
{
    return {.name = std::string{clock.name()},
            .description = std::string{clock.description()},
            .uuid = clock.uuid(),
            .frequency = clock.frequency(),
            .precision = clock.precision(),
            .offset_seconds = clock.offset().seconds,
            .offset_cycles = clock.offset().cycles,
            .starts_at_unix_epoch = clock.starts_at_unix_epoch()};
}

void split(std::optional<Translation> translation, std::optional<ctf::Type>& type,
           std::optional<FieldPlan>& plan)
{
    if (translation) {
        type = std::move(translation->type);
        plan = std::move(translation->plan);
    }
}

} // namespace

std::uint32_t ClassIds::claim(std::uint64_t wanted)
{
    constexpr std::uint64_t large = 65535;
    auto id = wanted < large ? static_cast<std::uint32_t>(wanted) : next_;
    while (!taken_.insert(id).second) {
        id = next_++;
    }
    return id;
}

StreamClassCopy::StreamClassCopy(bt2::StreamClass input, std::uint32_t id, ctf::TraceWriter& writer)
    : writer_{writer}
{
    const bt2::ClockClass clock = input.clock();
    declaration_.id = id;
    declaration_.layout = {.has_clock = static_cast<bool>(clock),
                           .counts_packets = clock || input.can_discard_packets(),
                           .has_many_event_classes =
                               input.event_class_count() > ctf::EventHeader::small_id_count};
    if (clock) {
        declaration_.clock = writer.add_clock(clock_from(clock));
    }
    if (auto context =
            translator_.translate_scope(bt2::Scope::PacketContext, input.packet_context())) {
        declaration_.packet_context = std::move(context->type.members);
        packet_context_ = std::move(context->plan);
    }
    split(translator_.translate_scope(bt2::Scope::CommonContext, input.common_context()),
          declaration_.event_context, common_context_);
    writer.declare(declaration_);
    for (std::uint64_t index = 0; index < input.event_class_count(); ++index) {
        declare(input.event_class(index));
    }
}

const EventPlan& StreamClassCopy::declare(bt2::EventClass type)
{
    EventPlan plan{event_ids_.claim(type.id())};
    ctf::EventClass event{.id = plan.id,
                          .stream_class_id = declaration_.id,
                          .name = std::string{type.name()},
                          .log_level = type.log_level(),
                          .model_uri = std::string{type.model_uri()}};
    FieldTranslator translator = translator_;
    split(translator.translate_scope(bt2::Scope::SpecificContext, type.specific_context()),
          event.context, plan.specific_context);
    split(translator.translate_scope(bt2::Scope::Payload, type.payload()), event.payload,
          plan.payload);
    writer_.declare(event);
    return events_[type.raw()] = std::move(plan);
}

TraceCopy::TraceCopy(bt2::Trace input, ctf::Destination& destination)
    : input_{input}, writer_{destination.add_trace(
                         input.environment(name_key).string().value_or(input.name()))}
{
    update_environment();
}

StreamClassCopy& TraceCopy::copy_of(bt2::StreamClass type)
{
    auto found = stream_classes_.find(type.raw());
    if (found == stream_classes_.end()) {
        const std::uint32_t id = stream_class_ids_.claim(type.id());
        found = stream_classes_.try_emplace(type.raw(), type, id, writer_).first;
    }
    return found->second;
}

void TraceCopy::update_environment()
{
    ctf::Environment environment;
    for (std::uint64_t index = 0; index < input_->environment_size(); ++index) {
        const auto [key, value] = input_->environment_entry(index);
        if (const auto text = value.string()) {
            environment.push_back({std::string{key}, std::string{*text}});
        } else if (const auto number = value.integer()) {
            environment.push_back({std::string{key}, *number});
        }
    }
    // source.ctf.fs names a trace after its host, so that name comes back by itself.
    const std::string_view name = input_->name();
    if (!name.empty() && !input_->environment(name_key) &&
        input_->environment("hostname").string() != name) {
        environment.push_back({name_key, std::string{name}});
    }
    writer_.set_environment(std::move(environment));
}

} // namespace babelcall::plugin
