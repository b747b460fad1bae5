#pragma once

#include <string>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "base/error.hpp"
#include "events/schemas.hpp"
#include "io/input.hpp"

namespace babelcall::test {

template <typename Record, typename Members>
std::string spell_members(const Record& record, const Members& members);

template <typename T>
std::string spell(const T& value)
{
    if constexpr (std::is_same_v<T, const model::Frame*>) {
        return spell_members(*value, events::Schema<model::Frame>::inline_members);
    } else if constexpr (std::is_enum_v<T>) {
        return events::labels(T{}).at(static_cast<std::size_t>(value));
    } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string_view>) {
        return fmt::format("{}", value);
    } else {
        std::string text;
        for (const auto& element : value) {
            text += '[' + spell(element) + ']';
        }
        return text;
    }
}

template <typename Record, typename Members>
std::string spell_members(const Record& record, const Members& members)
{
    std::string text;
    events::for_each_member(members, [&](std::size_t, const auto& member) {
        text += fmt::format(" {}={}", member.name, spell(record.*member.pointer));
    });
    return text;
}

/// A record with every field, as text that outlives it.
template <typename... Records>
std::string spell(std::int64_t time, const std::variant<Records...>& record)
{
    return std::visit(
        [&]<typename Record>(const Record& one) {
            using Schema = events::Schema<Record>;
            return fmt::format("{} {}{}", time, Schema::name, spell_members(one, Schema::members));
        },
        record);
}

/// All that a reader made of an input.
struct Transcript {
    std::vector<std::string> records;
    std::vector<std::string> warnings;
    std::string error;

    bool operator==(const Transcript&) const = default;
};

template <typename Reader, typename SpellCurrent>
Transcript transcribe(Reader& reader, SpellCurrent spell_current)
{
    Transcript transcript;
    try {
        while (reader.advance() != io::ReadStatus::End) {
            transcript.records.push_back(spell_current());
        }
    } catch (const base::Error& error) {
        transcript.error = error.what();
    }
    transcript.warnings = reader.warnings();
    return transcript;
}

} // namespace babelcall::test
