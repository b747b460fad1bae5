#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The `records` field of a `babelcall:batch` event, as doc/batches.md has it.
namespace babelcall::batch {

inline constexpr std::uint64_t known_version = 1;

/// A program or a library, as the traced process had it in memory.
struct Object {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    bool is_relocated = true;
    std::string_view path;
    std::string_view build_id;
};

enum class SiteKind : std::uint8_t { Function, Mark, FormattedMark };

struct Site {
    SiteKind kind = SiteKind::Function;

    // Of a function.
    /// Counts from 1; 0 if no object holds it.
    std::size_t object = 0;
    std::uint64_t address = 0;
    std::uint64_t call_site = 0;

    // Of a mark.
    std::string_view name;
    std::string_view format;
    std::size_t conversions = 0;
};

enum class RecordKind : std::uint8_t { Entry, Exit, MovedExit };

struct Record {
    /// Since the batch began.
    std::uint64_t ticks;
    std::uint32_t values_offset;
    std::uint16_t site;
    RecordKind kind;
};

struct Arguments {
    std::string_view args;
    std::string_view kwargs;
};

struct Result {
    /// Of a moved exit only.
    std::uint64_t writer = 0;
    /// The entry's number for a moved exit, and otherwise how many records earlier it came.
    std::uint64_t entry = 0;
    bool has_raised = false;
    std::string_view value;
};

/// One batch. Its views refer to the text that was parsed.
class Contents {
public:
    /// Keeps all that comes before a fault.
    void parse(std::string_view text);

    const std::vector<Object>& objects() const { return objects_; }
    const std::vector<Site>& sites() const { return sites_; }
    const std::vector<Record>& records() const { return records_; }
    bool has_marks() const { return has_marks_; }
    /// Empty if the whole text is valid.
    const std::string& fault() const { return fault_; }

    /// Of a mark's entry. Formatted ones are written in `buffer`.
    Arguments arguments(const Record& entry, std::string& buffer) const;
    /// Of a mark's exit.
    Result result(const Record& exit) const;

private:
    class Scanner;

    void define(Scanner& scanner, std::uint64_t definition);
    static void skip_values(Scanner& scanner, const Site& site, RecordKind kind);
    static Result read_result(Scanner& scanner, RecordKind kind);

    std::string_view text_;
    std::vector<Object> objects_;
    std::vector<Site> sites_;
    std::vector<Record> records_;
    bool has_marks_ = false;
    std::string fault_;
};

} // namespace babelcall::batch
