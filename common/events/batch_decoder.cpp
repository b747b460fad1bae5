#include "events/batch_decoder.hpp"

#include "base/arithmetic.hpp"
#include "base/time.hpp"
#include "events/expanded.hpp"
#include "symbols/names.hpp"

namespace babelcall::events {
namespace {

/// A batch is due within 40 ms of its first call. The rest is for a loaded machine.
constexpr std::int64_t greatest_delay_ns = 500 * base::ns_per_ms;
constexpr std::size_t most_waiting_bytes = std::size_t{128} << 20;
constexpr std::size_t most_known_sites = 200'000;

struct BatchFields : batch::Event {
    std::uint64_t begin_clock = 0;
    std::uint64_t end_clock = 0;
};

/// The time of a value of the event's clock, which was read before the event.
std::int64_t time_of(std::uint64_t cycles, bt2::Message event, std::uint64_t frequency)
{
    const std::uint64_t age = event.event_cycles() - std::min(cycles, event.event_cycles());
    const double age_ns = static_cast<double>(age) * (1e9 / static_cast<double>(frequency));
    return base::saturating_add(event.event_time(),
                                -static_cast<std::int64_t>(std::min(age_ns, 1e18)));
}

} // namespace

template <>
struct Schema<BatchFields> {
    using R = BatchFields;
    using Number = Member<R, std::uint64_t>;
    using Text = Member<R, std::string_view>;
    static constexpr const char* name = "babelcall:batch";
    static constexpr std::tuple members{
        Number{"version", &R::version, true},
        Number{"pid", &R::pid, true},
        Number{"tid", &R::tid, true},
        Text{"thread_name", &R::thread_name, true},
        Number{"program", &R::program, true},
        Number{"writer", &R::writer, true},
        Number{"first_record", &R::first_record, true},
        Number{"record_count", &R::record_count, true},
        Number{"begin_ticks", &R::begin_ticks, true},
        Number{"begin_clock", &R::begin_clock, true},
        Number{"end_ticks", &R::end_ticks, true},
        Number{"end_clock", &R::end_clock, true},
        Text{"records", &R::records, true},
    };
};

bool shows_batches(bt2::Message message)
{
    if (message.type() == bt2::MessageType::Event) {
        return message.event().type().name() == Schema<BatchFields>::name;
    }
    if (message.type() == bt2::MessageType::StreamBeginning) {
        const bt2::StreamClass type = message.stream().type();
        for (std::uint64_t i = 0; i < type.event_class_count(); ++i) {
            if (type.event_class(i).name() == Schema<BatchFields>::name) {
                return true;
            }
        }
    }
    return false;
}

Decode BatchDecoder::bind(bt2::EventClass type, bt2::StreamClass)
{
    Decode decode;
    if (type.name() == Schema<BatchFields>::name) {
        // `play` has given its calls.
        decode = [this](model::Origin&, std::int64_t, bt2::Event) {
            handler_.on_redundant_event();
        };
    }
    bind_schema<MissingRecords>(
        decode, type, [this](model::Origin& origin, std::int64_t time, MissingRecords missing) {
            handler_.on_loss({origin, time}, {false, missing.count, time});
        });
    bind_schema<model::ProcessEnd>(decode, type,
                                   pass_to<&model::RecordHandler::on_process_end>(handler_));
    return decode;
}

const BatchDecoder::Layout& BatchDecoder::layout_of(bt2::EventClass type,
                                                    bt2::StreamClass stream_type)
{
    if (const auto known = layouts_.find(type.raw()); known != layouts_.end()) {
        return known->second;
    }
    using Table = Schema<BatchFields>;
    Layout layout{bt2::Shared{type}};
    if (type.name() == Table::name && stream_type.clock()) {
        layout.read = [slots = bind_members(Table::name, type.payload(), Table::members),
                       frequency = stream_type.clock().frequency()](bt2::Message message) {
            auto fields = read_members<BatchFields>(Table::members, slots,
                                                    message.event().payload(), nullptr);
            fields.begin_time = time_of(fields.begin_clock, message, frequency);
            fields.end_time = time_of(fields.end_clock, message, frequency);
            return static_cast<const batch::Event&>(fields);
        };
    }
    return layouts_.emplace(type.raw(), std::move(layout)).first->second;
}

void BatchDecoder::take_in(bt2::Message message)
{
    ++next_position_;
    seen_until_ = message.time().value_or(seen_until_);
    if (message.type() == bt2::MessageType::Event) {
        const bt2::Stream stream = message.stream();
        if (const auto& read = layout_of(message.event().type(), stream.type()).read) {
            // The input holds the message, and so its text, until its time has been played.
            reader_.add(origin_of_(stream), read(message));
        }
    }
}

bool BatchDecoder::look_ahead(std::int64_t time, bt2::Upstream& input)
{
    next_position_ = std::max(next_position_, input.position());
    const std::int64_t horizon = base::saturating_add(time, greatest_delay_ns);
    while (seen_until_ <= horizon && next_position_ - input.position() < longest_peek &&
           reader_.waiting_bytes() < most_waiting_bytes) {
        const bt2::Message message = input.peek(next_position_ - input.position());
        if (!message) {
            return !input.is_quiet();
        }
        take_in(message);
    }
    return true;
}

void BatchDecoder::play(bt2::Message message, bt2::Upstream& input)
{
    if (next_position_ < input.position()) {
        next_position_ = input.position() - 1;
        take_in(message);
    }
    if (const auto time = message.time()) {
        look_ahead(*time, input);
        reader_.play_until(*time);
    }
}

const symbols::Mapping& BatchDecoder::mapping_of(const batch::Object& object)
{
    const auto key = [](const auto& each) {
        return std::tuple{each.start, each.size, each.is_relocated, std::string_view{each.path},
                          std::string_view{each.build_id}};
    };
    if (!latest_mapping_ || key(*latest_mapping_) != key(object)) {
        const decltype(mappings_)::key_type owned{key(object)};
        auto known = mappings_.find(owned);
        if (known == mappings_.end()) {
            symbols::Mapping mapping{object.start, object.size, std::string{object.path},
                                     std::string{object.build_id}, object.is_relocated};
            known = mappings_.emplace(owned, std::move(mapping)).first;
        }
        latest_mapping_ = &known->second;
    }
    return *latest_mapping_;
}

batch::Function BatchDecoder::find(const batch::Object* object, const batch::Site& site)
{
    const symbols::Mapping* const mapping = object ? &mapping_of(*object) : nullptr;
    if (known_sites_.size() == most_known_sites) {
        known_sites_.clear();
    }
    const CallSites::Site*& known = known_sites_[{mapping, site.address, site.call_site}];
    if (!known) {
        known = &sites_.find(mapping, {site.address, site.call_site});
    }
    CallSites::Function& function = *known->function;
    return {function.name, &known->place, function.is_ours, &function.is_marked};
}

bool BatchDecoder::is_name_of(std::string_view marked_name, std::string_view function) const
{
    return symbols::is_name_of(marked_name, function);
}

} // namespace babelcall::events
