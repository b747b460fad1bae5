#include "select/held_events.hpp"

namespace babelcall::plugin {
namespace {

/// Copies the record's text into `storage`, and points its views there.
template <typename Record>
void own_text(Record& record, std::string& storage)
{
    const auto for_each_text = [&](auto visit) {
        events::for_each_member(
            events::Schema<Record>::members,
            [&]<typename T>(std::size_t, const events::Member<Record, T>& member) {
                if constexpr (std::is_same_v<T, std::string_view>) {
                    visit(record.*member.pointer);
                }
            });
    };
    std::size_t size = 0;
    for_each_text([&](std::string_view text) { size += text.size(); });
    storage.resize(size);
    char* next = storage.data();
    for_each_text([&](std::string_view& text) {
        text = {next, text.copy(next, text.size())};
        next += text.size();
    });
}

} // namespace

void HeldEvents::send(bt2::Shared<bt2::Message> message)
{
    streams_.advance_to(message->time().value_or(0));
    output_.send(std::move(message));
}

void HeldEvents::hold(Held held)
{
    if (held.call) {
        undecided_[*held.call] = serial_;
    }
    weight_ += held.weight;
    held_.emplace_hint(held_.end(), serial_++, std::move(held));
}

void HeldEvents::add(bt2::Message message, const EventChooser::Fate& fate)
{
    auto kept = rewriter_.apply(fate, message);
    if (held_.empty() && !fate.call) {
        return send(std::move(kept));
    }
    hold({std::move(kept), nullptr, fate.weight, fate.call});
}

void HeldEvents::add(const model::Stamp& stamp, const NamedEvent& event, Undecided call)
{
    if (held_.empty() && !call) {
        return streams_.send(stamp, event);
    }
    auto unmade = std::make_unique<Unmade>(Unmade{stamp.origin, stamp.time, event});
    std::visit([&](auto& record) { own_text(record, unmade->text); },
               std::get<NamedEvent>(unmade->event));
    hold({{}, std::move(unmade), weight_of(event), call});
}

void HeldEvents::add(const model::Stamp& stamp, const model::CallCut& cut)
{
    if (held_.empty()) {
        return streams_.send(stamp, cut);
    }
    auto unmade = std::make_unique<Unmade>(Unmade{stamp.origin, stamp.time, cut});
    own_text(std::get<model::CallCut>(unmade->event), unmade->text);
    hold({{}, std::move(unmade), 1, {}});
}

bool HeldEvents::settle(std::uint64_t call, bool keep)
{
    const auto serial = undecided_.extract(call);
    if (!serial) {
        return early_verdicts_.extract(call).mapped();
    }
    const auto entry = held_.find(serial.mapped());
    entry->second.call.reset();
    if (!keep) {
        weight_ -= entry->second.weight;
        held_.erase(entry);
    }
    return keep;
}

bool HeldEvents::release(std::size_t most)
{
    std::size_t count = 0;
    for (auto first = held_.begin(); first != held_.end() && !first->second.call && count < most;
         first = held_.erase(first), ++count) {
        weight_ -= first->second.weight;
        if (const Unmade* const unmade = first->second.unmade.get()) {
            std::visit(
                [&](const auto& event) {
                    streams_.send({unmade->origin, unmade->time}, event);
                },
                unmade->event);
        } else {
            send(std::move(first->second.message));
        }
    }
    return count > 0;
}

void HeldEvents::settle_first(bool keep)
{
    const std::uint64_t call = first_undecided();
    early_verdicts_[call] = settle(call, keep);
}

} // namespace babelcall::plugin
