#include "state_snapshot.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "formats/ctf/directories.hpp"
#include "io/output.hpp"
#include "text/clean.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin {
namespace {

constexpr std::string_view analysis_id = "org.eclipse.linuxtools.lttng2.ust.analysis.debuginfo";
/// Trace Compass ignores a snapshot of any other version than its analysis has.
constexpr int analysis_version = 5;

// Trace Compass goes through the quarks in order, and creates the path of one entry of each. That
// numbers the attributes. It then applies every entry to the attribute that its quark numbers,
// whatever its path. So one attribute can get many values, from entries with made-up paths.
enum class Quark {
    /// Creates 0, the library; 1, its `functionName`; and 2.
    DeclareNames = 0,
    /// Creates 3, which nothing reads.
    Name = 1,
    /// Creates 4, the library's `sourceFileName`, and 5.
    DeclareFiles = 2,
    /// Creates 6.
    Heartbeat = 3,
    /// Creates 7.
    File = 4,
    /// Creates 8, the library's `lineNr`, and 9.
    DeclareLines = 5,
    Line = 8,
};

/// Trace Compass reads the file in Java's default character set.
void append_ascii_json(std::string& out, std::string_view json)
{
    constexpr char32_t first_astral = 0x10000;
    const auto append_unit = [&](char32_t unit) {
        out += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(unit));
    };
    while (!json.empty()) {
        const auto [value, length] = text::decode_utf8(json);
        if (length <= 1) {
            out += json[0];
        } else if (value < first_astral) {
            append_unit(value);
        } else {
            append_unit(0xd800 + ((value - first_astral) >> 10U));
            append_unit(0xdc00 + (value & 0x3ffU));
        }
        json.remove_prefix(std::max<std::size_t>(length, 1));
    }
}

class SnapshotWriter {
public:
    SnapshotWriter(const StateSnapshot& snapshot, const std::filesystem::path& path)
        : snapshot_{snapshot}, output_{path, false}
    {}

    void write()
    {
        output_.print(R"({{"snapshot_format_version":1,"ssid":"{}","snapshot_version":{},)"
                      R"("attributes":[)",
                      analysis_id, analysis_version);
        write_names();
        write_heartbeats();
        if (std::ranges::any_of(snapshot_.symbols, [](auto& each) { return !each.file.empty(); })) {
            write_locations();
        }
        output_.write("\n]}\n");
        output_.commit();
    }

private:
    void write_names()
    {
        declare(Quark::DeclareNames, "functionName");
        for (const SnapshotSymbol& symbol : snapshot_.symbols) {
            set(Quark::Name, symbol.offset, symbol.name);
        }
    }

    /// A lookup fails, and stays failed, if it is for a time after the history's latest change.
    /// Changes all along the trace let a view be drawn while the analysis is still running.
    void write_heartbeats()
    {
        const std::uint64_t length = snapshot_.last_time - snapshot_.first_time;
        const std::uint64_t count = std::min<std::uint64_t>(length, 2000);
        for (std::uint64_t beat = 1; beat <= count; ++beat) {
            const std::uint64_t offset = length / count * beat + length % count * beat / count;
            set(Quark::Heartbeat, offset, beat % 2 == 0 ? "1" : "0");
        }
    }

    void write_locations()
    {
        declare(Quark::DeclareFiles, "sourceFileName");
        declare(Quark::DeclareLines, "lineNr");
        for (const SnapshotSymbol& symbol : snapshot_.symbols) {
            set(Quark::File, symbol.offset, symbol.file);
            // Trace Compass parses the line even where there is no file.
            set(Quark::Line, symbol.offset, std::to_string(symbol.line));
        }
    }

    /// The analysis throws unless every attribute of the second level has a `path`.
    void declare(Quark quark, std::string_view attribute)
    {
        write_entry(fmt::format(R"("{}","{}","path")", snapshot_.library_path, attribute), quark, 0,
                    {});
    }

    void set(Quark quark, std::uint64_t offset, std::string_view value)
    {
        write_entry(fmt::format(R"("n{}")", entries_), quark, offset, value);
    }

    void write_entry(std::string_view path, Quark quark, std::uint64_t offset,
                     std::string_view value)
    {
        output_.print(R"({}{{"Path":[{}],"Value":{{"start":{},"end":{},"quark":{},"type":)",
                      entries_++ == 0 ? "\n" : ",\n", path, snapshot_.first_time + offset,
                      INT64_MIN, static_cast<int>(quark));
        std::string json = value.empty() ? R"("null")" : R"("java.lang.String","value":)";
        if (!value.empty()) {
            text::append_json_string(json, value);
        }
        append_ascii_json(output_.buffer(), json);
        output_.write("}}");
    }

    const StateSnapshot& snapshot_;
    io::Output output_;
    std::size_t entries_ = 0;
};

} // namespace

void write_snapshot(const StateSnapshot& snapshot, const std::filesystem::path& trace_directory)
{
    const std::filesystem::path directory = trace_directory / ctf::snapshot_directory;
    ctf::make_directories(directory);
    SnapshotWriter{snapshot, directory / fmt::format("{}{}", analysis_id, ctf::snapshot_suffix)}
        .write();
}

} // namespace babelcall::plugin
