#include "formats/batch/contents.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"

namespace babelcall::batch {
namespace {

constexpr std::size_t most_bytes = 65535;
constexpr std::size_t longest_format = 200;

constexpr std::uint64_t definition_kind = 3;
enum Definition : std::uint8_t { OfObject, OfFunction, OfMark, OfFormattedMark };

std::int64_t unfold_sign(std::uint64_t number)
{
    return static_cast<std::int64_t>(number >> 1 ^ (0 - (number & 1)));
}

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

void append_number(std::string& out, char letter, std::uint64_t number)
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
    out.append(digits, letter == 'd' || letter == 'i'
                           ? std::to_chars(digits, limit, unfold_sign(number)).ptr
                           : std::to_chars(digits, limit, number, letter == 'u' ? 10 : 16).ptr);
}

} // namespace

class Contents::Scanner {
public:
    Scanner(std::string_view text, std::size_t offset) : text_{text}, offset_{offset} {}

    std::size_t offset() const { return offset_; }
    bool at_end() const { return offset_ == text_.size(); }

    std::uint64_t number()
    {
        if (text_.size() - offset_ >= 2) {
            const unsigned low = digit_at(offset_) - 32;
            const unsigned high = digit_at(offset_ + 1);
            if ((low | high) < 32) {
                offset_ += 2;
                return high * 32 + low;
            }
        }
        return any_number();
    }

    bool flag()
    {
        const std::uint64_t value = number();
        if (value > 1) {
            throw base::Error{"a flag is neither 0 nor 1"};
        }
        return value == 1;
    }

    std::string_view text()
    {
        const std::uint64_t size = number();
        if (size > text_.size() - offset_) {
            throw base::Error{"a text runs past the end"};
        }
        offset_ += size;
        return text_.substr(offset_ - size, size);
    }

private:
    unsigned digit_at(std::size_t offset) const
    {
        return static_cast<unsigned char>(text_[offset]) - unsigned{'0'};
    }

    std::uint64_t any_number()
    {
        std::uint64_t value = 0;
        for (unsigned shift = 0;; shift += 5) {
            const unsigned digit = at_end() ? 64 : digit_at(offset_);
            if (digit >= (shift == 60 ? 16 : 64)) {
                throw base::Error{"a number is cut short or too large"};
            }
            ++offset_;
            value |= std::uint64_t{digit % 32} << shift;
            if (digit < 32) {
                return value;
            }
        }
    }

    std::string_view text_;
    std::size_t offset_;
};

void Contents::parse(std::string_view text)
{
    text_ = text;
    objects_.clear();
    sites_.clear();
    records_.clear();
    has_marks_ = false;
    fault_.clear();
    Scanner scanner{text, 0};
    try {
        if (text.size() > most_bytes) {
            throw base::Error{"it is longer than {} bytes", most_bytes};
        }
        for (std::uint64_t ticks = 0; !scanner.at_end();) {
            const std::uint64_t tag = scanner.number();
            if (tag % 4 == definition_kind) {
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
                                static_cast<std::uint16_t>(tag / 4),
                                static_cast<RecordKind>(tag % 4)};
            const Site& site = sites_[record.site];
            if (site.kind != SiteKind::Function) {
                skip_values(scanner, site, record.kind);
            } else if (record.kind == RecordKind::MovedExit) {
                throw base::Error{"a function has a moved exit"};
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
    switch (definition) {
    case OfObject:
        objects_.push_back(
            {scanner.number(), scanner.number(), scanner.flag(), scanner.text(), scanner.text()});
        return;
    case OfFunction:
        site.object = scanner.number();
        site.address = scanner.number();
        if (site.object > objects_.size() ||
            (site.object > 0 && site.address >= objects_[site.object - 1].size)) {
            throw base::Error{"a function is outside its object"};
        }
        site.address += site.object > 0 ? objects_[site.object - 1].start : 0;
        site.call_site = site.address + static_cast<std::uint64_t>(unfold_sign(scanner.number()));
        break;
    case OfMark:
    case OfFormattedMark:
        site.kind = definition == OfMark ? SiteKind::Mark : SiteKind::FormattedMark;
        site.name = scanner.text();
        site.format = definition == OfMark ? "" : scanner.text();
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

void Contents::skip_values(Scanner& scanner, const Site& site, RecordKind kind)
{
    if (kind != RecordKind::Entry) {
        read_result(scanner, kind);
    } else if (site.kind == SiteKind::Mark) {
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
    if (site.kind == SiteKind::Mark) {
        return {scanner.text(), scanner.text()};
    }
    buffer.clear();
    split_format(
        site.format, [&](char byte) { buffer += byte; },
        [&](char letter) { append_number(buffer, letter, scanner.number()); });
    return {buffer, {}};
}

Result Contents::read_result(Scanner& scanner, RecordKind kind)
{
    return {kind == RecordKind::MovedExit ? scanner.number() : 0, scanner.number(), scanner.flag(),
            scanner.text()};
}

Result Contents::result(const Record& exit) const
{
    Scanner scanner{text_, exit.values_offset};
    return read_result(scanner, exit.kind);
}

} // namespace babelcall::batch
