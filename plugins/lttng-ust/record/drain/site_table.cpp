#include "drain/site_table.hpp"

#include <algorithm>
#include <climits>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "drain/shared_reads.hpp"
#include "text/clean.hpp"

namespace babelcall::record {

std::optional<LoadedObject> SiteTable::read_object(std::size_t place) const
{
    constexpr std::size_t header_words = sizeof(SharedObject) / sizeof(std::uint64_t);
    constexpr std::size_t longest_build_id = 128;
    if (place == 0 || place + header_words > shared_objects_.size()) {
        return {};
    }
    const auto words = shared_objects_.subspan(place);
    const auto& shared = reinterpret_cast<const SharedObject&>(words[0]);
    const std::uint64_t size = read_shared(shared.size);
    if (size < header_words || size > words.size()) {
        return {};
    }
    const std::string copy{bytes_of(words.subspan(header_words, size - header_words))};
    std::string_view texts = copy;
    LoadedObject object{{read_shared(shared.start), read_shared(shared.length),
                         std::string{take_text(texts)}, std::string{take_text(texts)},
                         read_shared(shared.is_relocated) != 0},
                        read_shared(shared.is_program) != 0,
                        static_cast<std::int64_t>(read_shared(shared.seen_at))};
    const symbols::Mapping& mapping = object.mapping;
    if (mapping.path.size() > PATH_MAX || mapping.build_id.size() > longest_build_id ||
        !std::ranges::all_of(mapping.build_id, absl::ascii_isxdigit)) {
        return {};
    }
    return object;
}

LoadedObject* SiteTable::object_of(std::uint64_t code_address)
{
    const auto [known, is_new] = objects_.try_emplace(code_address >> ADDRESS_BITS);
    std::optional<LoadedObject>& object = known->second;
    if (is_new) {
        object = read_object(known->first);
    }
    return object && object->mapping.holds(address_in(code_address)) ? &*object : nullptr;
}

const LoadedObject* SiteTable::holder_of(std::uint64_t address, const LoadedObject* own) const
{
    if (own && own->mapping.holds(address)) {
        return own;
    }
    const LoadedObject* holder = nullptr;
    for (const auto& [place, object] : objects_) {
        if (object && object->mapping.holds(address) && std::exchange(holder, &*object)) {
            return nullptr;
        }
    }
    return holder;
}

// A return address follows the instruction that made the call.
std::uint64_t SiteTable::save_call_line(const CallAddresses& call, const LoadedObject* own)
{
    if (call.is_frame_entry()) {
        return save_line_before(call.call_site, own);
    }
    const LoadedObject* const host = holder_of(call.place - 1, own);
    const std::uint64_t place = host ? call.place - 1 - host->mapping.start : 0;
    const auto inlining = host ? symbols_.inlining_at(*host, place) : std::nullopt;
    if (host && inlining > 0U) {
        return symbols_.save_call_line(*host, place, true);
    }
    return inlining ? save_line_before(call.call_site, own) : 0;
}

std::uint64_t SiteTable::save_line_before(std::uint64_t return_address, const LoadedObject* own)
{
    const LoadedObject* const caller = holder_of(return_address - 1, own);
    return caller
               ? symbols_.save_call_line(*caller, return_address - 1 - caller->mapping.start, false)
               : 0;
}

Site& SiteTable::find_site(const CallAddresses& call)
{
    if (const auto known = calls_.find(call); known != calls_.end()) {
        return *known->second;
    }
    LoadedObject* const object = object_of(call.function);
    const std::uint64_t call_line = save_call_line(call, object);
    const auto [known, is_new] = functions_.try_emplace({call.function, call_line});
    Site& site = known->second;
    if (is_new) {
        site.object = object;
        site.offset = address_in(call.function) - (object ? object->mapping.start : 0);
        site.call_line = call_line;
        const Symbols::Saved saved =
            object ? symbols_.save_function(*object, site.offset) : Symbols::Saved{};
        site.saved = saved.number;
        if (saved.function) {
            site.name = saved.function->name;
            site.traits = limits_.traits_of(*saved.function);
        } else {
            // Readers call it so.
            const symbols::Mapping mapping = object ? object->mapping : symbols::Mapping{};
            site.traits = limits_.traits_of(
                {text::clean(fmt::format("{}+{:#x}", mapping.name(), site.offset)),
                 text::clean(mapping.path)});
        }
        site.has_values = limits_.keeps_values;
        site.signature = site.has_values && call.is_frame_entry() ? signature_of(call) : nullptr;
        give_hint(call.function, site.traits,
                  site.signature ? site.signature->general_registers_needed() : 0);
    }
    return *(calls_[call] = &site);
}

void SiteTable::give_hint(std::uint64_t key, const Traits& traits,
                          std::optional<unsigned> registers)
{
    // A hidden function may be the root of what is shown.
    const bool starts = traits.starts_subtree && limits_.has(Limits::Effect::ShowFrom);
    const std::uint64_t hints =
        HINT_KNOWN | (traits.is_hidden && !traits.is_ignored && !starts ? HINT_HIDDEN : 0) |
        (traits.is_ignored ? HINT_IGNORED : 0) |
        (registers ? (*registers + 1) * HINT_REGISTERS : 0);
    if (limits_.gives_hints() || limits_.keeps_values) {
        __atomic_store_n(&hints_.functions[hint_slot_of(key)], key << HINT_BITS | hints,
                         __ATOMIC_RELAXED);
    }
}

const symbols::Signature* SiteTable::signature_of(const CallAddresses& call)
{
    const auto [known, is_new] = signatures_.try_emplace({call.function, call.place});
    if (const LoadedObject* const object = is_new ? object_of(call.function) : nullptr;
        object && object->mapping.holds(call.place)) {
        known->second =
            symbols_.signature_at(*object, address_in(call.function) - object->mapping.start,
                                  call.place - object->mapping.start);
    }
    return known->second;
}

void SiteTable::add_python_function(std::uint64_t number, symbols::Function function)
{
    Site& site = function_named(std::move(function), 0, limits_.keeps_values);
    python_functions_[number] = &site;
    // A native call cannot look for an ignored caller among Python's frames.
    if (!site.traits.is_ignored || !limits_.keeps_native_calls) {
        give_hint(number, site.traits, 0);
    }
}

Site& SiteTable::function_named(symbols::Function function, std::uint64_t call_site,
                                bool has_values)
{
    const Symbols::Saved saved = symbols_.save_named(std::move(function));
    const std::uint64_t made_up_address = std::uint64_t{1} << 63 | saved.number;
    Site*& known = calls_[{made_up_address, 0, call_site}];
    if (!known) {
        const std::uint64_t call_line = save_line_before(call_site, nullptr);
        known = &functions_[{made_up_address, call_line}];
        *known = {.name = saved.function->name,
                  .slot = known->slot,
                  .traits = limits_.traits_of(*saved.function),
                  .has_values = has_values,
                  .offset = made_up_address,
                  .saved = saved.number,
                  .call_line = call_line};
    }
    return *known;
}

std::string SiteTable::name_of_variable(std::uint64_t code_address)
{
    const std::uint64_t address = address_in(code_address);
    const LoadedObject* const object = object_of(code_address);
    const auto name =
        object ? symbols_.variable_at(*object, address - object->mapping.start) : std::nullopt;
    if (!name) {
        return fmt::format("{:#x}", address);
    }
    const bool is_first = variables_.try_emplace(*name, address).first->second == address;
    return is_first ? *name : fmt::format("{}@{:#x}", *name, address);
}

Site& SiteTable::mark_named(std::string_view name)
{
    auto known = marks_.find(absl::string_view{name.data(), name.size()});
    if (known == marks_.end()) {
        known = marks_.try_emplace(std::string{name}).first;
        known->second = {true, known->first, {}, limits_.traits_of({known->first})};
    }
    return known->second;
}

std::optional<unsigned> SiteTable::inlining_at(std::uint64_t code_address)
{
    const auto [known, is_new] = inlinings_.try_emplace(code_address);
    if (const LoadedObject* const object = is_new ? object_of(code_address) : nullptr) {
        known->second =
            symbols_.inlining_at(*object, address_in(code_address) - object->mapping.start);
    }
    return known->second;
}

} // namespace babelcall::record
