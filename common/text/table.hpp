#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace babelcall::text {

/// Aligned columns that fit a given width.
class Table {
public:
    enum class Kind : std::uint8_t {
        /// Aligned right, and never shortened.
        Figure,
        /// The same, but it gives way to any text that lacks room, however long.
        MinorFigure,
        /// Aligned left. It loses its middle if there is no room.
        Text,
    };

    struct Column {
        std::string_view heading;
        Kind kind = Kind::Figure;
        /// If not 0, the column gives way when texts lack room: the highest number first.
        int dispensability = 0;
    };

    /// The table keeps its first `limit` rows and counts the others.
    Table(std::string title, std::vector<Column> columns, std::size_t limit)
        : title_{std::move(title)}, columns_{std::move(columns)}, limit_{limit}
    {}

    /// `make_cells` returns one text per column. A column whose cells are all empty is left out.
    template <typename MakeCells>
    void add_row(MakeCells make_cells)
    {
        if (row_count_++ < limit_) {
            add_cells(make_cells());
        }
    }

    /// Writes nothing if there are no rows.
    void write(std::size_t width, std::string& out) const;

private:
    void add_cells(std::vector<std::string> cells);
    /// 0 for a column that is left out.
    std::vector<std::size_t> column_widths(std::size_t width) const;
    void write_row(const std::vector<std::string>& cells, const std::vector<std::size_t>& widths,
                   std::string& out) const;

    std::string title_;
    std::vector<Column> columns_;
    std::size_t limit_;
    std::vector<std::vector<std::string>> rows_;
    std::size_t row_count_ = 0;
};

/// Ends a list that `limit` cut short.
void write_omission(std::size_t count, std::size_t limit, std::string& out);

} // namespace babelcall::text
