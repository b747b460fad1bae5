#include "text/table.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "text/escape.hpp"
#include "text/units.hpp"
#include "text/widths.hpp"

namespace babelcall::text {
namespace {

/// Before each column, the first included.
constexpr std::size_t gap = 2;
/// Dispensable columns go before a text gets narrower than this.
constexpr std::size_t readable_text = 24;
constexpr std::size_t narrowest_text = 8;

/// Of `name (place)`, the place gives way first.
std::string fitted(const std::string& cell, std::size_t width)
{
    const std::size_t place = cell.rfind(" (");
    if (place == std::string::npos || !cell.ends_with(')') || columns_of(cell) <= width) {
        return elide(cell, width);
    }
    const std::string name = cell.substr(0, place);
    const std::size_t used = columns_of(name);
    return used + narrowest_text <= width ? name + elide(cell.substr(place), width - used)
           : used < width                 ? name + "…"
                                          : elide(name, width);
}

} // namespace

void Table::add_cells(std::vector<std::string> cells)
{
    for (std::string& cell : cells) {
        cell = printable(cell);
    }
    rows_.push_back(std::move(cells));
}

std::vector<std::size_t> Table::column_widths(std::size_t width) const
{
    std::vector<std::size_t> widths(columns_.size());
    for (const auto& row : rows_) {
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            if (!row[i].empty()) {
                widths[i] = std::max({widths[i], columns_of(row[i]), columns_[i].heading.size()});
            }
        }
    }
    const auto limited = [&](std::size_t i, std::size_t widest_text) {
        return columns_[i].kind == Kind::Text ? std::min(widths[i], widest_text) : widths[i];
    };
    const auto fits = [&](std::size_t widest_text) {
        std::size_t total = 0;
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            total += widths[i] > 0 ? gap + limited(i, widest_text) : 0;
        }
        return total <= width;
    };
    int rank = std::ranges::max(columns_, {}, &Column::dispensability).dispensability;
    for (; rank > 0; --rank) {
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            const std::size_t wanted =
                columns_[i].kind == Kind::MinorFigure ? width : readable_text;
            widths[i] = columns_[i].dispensability == rank && !fits(wanted) ? 0 : widths[i];
        }
    }
    std::size_t widest_text = width;
    while (widest_text > narrowest_text && !fits(widest_text)) {
        --widest_text;
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        widths[i] = limited(i, widest_text);
    }
    return widths;
}

void Table::write_row(const std::vector<std::string>& cells, const std::vector<std::size_t>& widths,
                      std::string& out) const
{
    std::string line;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (widths[i] > 0) {
            const std::string cell = fitted(cells[i], widths[i]);
            const std::size_t padding = widths[i] - columns_of(cell);
            const bool is_text = columns_[i].kind == Kind::Text;
            line.append(gap + (is_text ? 0 : padding), ' ').append(cell);
            line.append(is_text ? padding : 0, ' ');
        }
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out.append(line) += '\n';
}

void Table::write(std::size_t width, std::string& out) const
{
    if (rows_.empty()) {
        return;
    }
    const std::vector<std::size_t> widths = column_widths(width);
    std::vector<std::string> headings;
    headings.reserve(columns_.size());
    for (const Column& column : columns_) {
        headings.emplace_back(column.heading);
    }
    out += fmt::format("\n{}\n", title_);
    write_row(headings, widths, out);
    for (const auto& row : rows_) {
        write_row(row, widths, out);
    }
    write_omission(row_count_, limit_, out);
}

void write_omission(std::size_t count, std::size_t limit, std::string& out)
{
    if (count > limit) {
        out += fmt::format("  and {} more; limit=0 shows all\n", human_count(count - limit));
    }
}

} // namespace babelcall::text
