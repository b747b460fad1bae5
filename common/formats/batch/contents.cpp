#include "formats/batch/contents.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"

namespace babelcall::batch {
namespace {

using base::Scanner;
using base::unfold_sign;

constexpr std::size_t longest_format = 200;

/// A format comes from the trace, so this is all the meaning that it ever gets.
template <typename Literal, typename Conversion>
void split_format(std::string_view format, Literal literal, Conversion conversion)
{
    for (std::size_t i = 0; i < format.size(); ++i) {
        if (format[i] != '%') {
            literal(format[i]);
            continue;
        }
        const std::string_view rest = format.substr(++i);
        const std::size_t width = rest.starts_with("ll")                           ? 2
                                  : rest.starts_with('l') || rest.starts_with('z') ? 1
                                                                                   : 0;
        const char letter = width < rest.size() ? rest[width] : '\0';
        if (letter == '%' && width == 0) {
            literal('%');
        } else if (letter == 'd' || letter == 'i' || letter == 'u' || letter == 'x' ||
                   (letter == 'p' && width == 0)) {
            conversion(letter);
        } else {
            throw base::Error{"a format has an unknown conversion"};
        }
        i += width;
    }
}

void append_argument(std::string& out, char letter, std::uint64_t number)
{
    if (letter == 'p') {
        // As glibc writes it.
        out += number == 0 ? "(nil)" : "0x";
        if (number == 0) {
            return;
        }
    }
    char digits[24];
    char* const limit = std::end(digits);
    out.append(
        digits,
        letter == 'd' || letter == 'i'
            ? std::to_chars(digits, limit, static_cast<std::int64_t>(unfold_sign(number))).ptr
            : std::to_chars(digits, limit, number, letter == 'u' ? 10 : 16).ptr);
}

} // namespace

void Contents::parse(std::string_view text, std::uint64_t version)
{
    version_ = version;
    lane_ = 0;
    omitted_ = 0;
    text_ = text;
    objects_.clear();
    sites_.clear();
    records_.clear();
    has_marks_ = false;
    fault_.clear();
    Scanner scanner{text};
    try {
        if (text.size() > most_bytes) {
            throw base::Error{"it is longer than {} bytes", most_bytes};
        }
        for (std::uint64_t ticks = 0; !scanner.at_end();) {
            const std::uint64_t tag = scanner.number();
            const auto kind = static_cast<ItemKind>(tag % 4);
            if (kind == ItemKind::Definition) {
                define(scanner, tag / 4);
                continue;
            }
            if (tag / 4 >= sites_.size()) {
                throw base::Error{"site {} is not defined", tag / 4};
            }
            if (__builtin_add_overflow(ticks, scanner.number(), &ticks)) {
                throw base::Error{"a time is too large"};
            }
            const Record record{ticks, static_cast<std::uint32_t>(scanner.offset()),
                                static_cast<std::uint16_t>(tag / 4), kind};
            const Site& site = sites_[record.site];
            if (site.kind != SiteKind::Function || kind == ItemKind::OtherExit ||
                (site.has_values && kind == ItemKind::Entry)) {
                skip_values(scanner, site, kind);
            }
            records_.push_back(record);
        }
    } catch (const base::Error& error) {
        fault_ = fmt::format("at byte {}, {}", scanner.offset(), error.what());
    }
}

void Contents::define(Scanner& scanner, std::uint64_t definition)
{
    Site site;
    const auto kind = static_cast<Definition>(std::min<std::uint64_t>(definition, UINT8_MAX));
    switch (kind) {
    case Definition::Lane:
        lane_ = static_cast<std::uint32_t>(scanner.number());
        return;
    case Definition::Object:
        objects_.push_back(
            {scanner.number(), scanner.number(), scanner.flag(), scanner.text(), scanner.text()});
        return;
    case Definition::Omission:
        omitted_ = scanner.number();
        return;
    case Definition::CallLine:
        if (sites_.empty()) {
            throw base::Error{"a line has no site"};
        }
        sites_.back().call_line = scanner.number();
        return;
    case Definition::Function:
    case Definition::FunctionWithValues:
        site.has_values = kind == Definition::FunctionWithValues;
        site.object = scanner.number();
        site.address = scanner.number();
        if (site.object > objects_.size() ||
            (site.object > 0 && site.address >= objects_[site.object - 1].size)) {
            throw base::Error{"a function is outside its object"};
        }
        site.address += site.object > 0 ? objects_[site.object - 1].start : 0;
        if (version_ == 1) {
            site.call_site = site.address + unfold_sign(scanner.number());
        } else {
            site.saved = scanner.number();
        }
        break;
    case Definition::Mark:
    case Definition::FormattedMark:
        site.kind = kind == Definition::Mark ? SiteKind::Mark : SiteKind::FormattedMark;
        site.name = scanner.text();
        site.format = kind == Definition::Mark ? "" : scanner.text();
        if (site.format.size() > longest_format) {
            throw base::Error{"a format is longer than {} bytes", longest_format};
        }
        split_format(
            site.format, [](char) {}, [&](char) { ++site.conversions; });
        has_marks_ = true;
        break;
    default:
        throw base::Error{"definition {} is unknown", definition};
    }
    sites_.push_back(site);
}

void Contents::skip_values(Scanner& scanner, const Site& site, ItemKind kind) const
{
    if (kind != ItemKind::Entry) {
        read_result(scanner, site, kind);
    } else if (site.kind != SiteKind::FormattedMark) {
        scanner.text();
        scanner.text();
    } else {
        for (std::size_t i = 0; i < site.conversions; ++i) {
            scanner.number();
        }
    }
}

Arguments Contents::arguments(const Record& entry, std::string& buffer) const
{
    Scanner scanner{text_, entry.values_offset};
    const Site& site = sites_[entry.site];
    if (site.kind != SiteKind::FormattedMark) {
        return {scanner.text(), scanner.text()};
    }
    buffer.clear();
    split_format(
        site.format, [&](char byte) { buffer += byte; },
        [&](char letter) { append_argument(buffer, letter, scanner.number()); });
    return {buffer, {}};
}

Result Contents::read_result(Scanner& scanner, const Site& site, ItemKind kind) const
{
    if (site.kind == SiteKind::Function) {
        return {.has_raised = scanner.flag(), .value = scanner.text()};
    }
    const bool has_moved = kind == ItemKind::OtherExit;
    Result result{has_moved ? scanner.number() : 0, scanner.number(), scanner.flag(),
                  scanner.text()};
    if (version_ > 1) {
        result.duration_ns = scanner.number();
        result.tid = has_moved ? scanner.number() : 0;
        result.lane = has_moved ? static_cast<std::uint32_t>(scanner.number()) : 0;
    }
    return result;
}

Result Contents::result(const Record& exit) const
{
    Scanner scanner{text_, exit.values_offset};
    return read_result(scanner, sites_[exit.site], exit.kind);
}

} // namespace babelcall::batch
