#include "state_snapshot.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "formats/ctf/directories.hpp"
#include "io/output.hpp"
#include "text/json_writer.hpp"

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

class SnapshotWriter {
public:
    SnapshotWriter(const StateSnapshot& snapshot, const std::filesystem::path& path)
        : snapshot_{snapshot}, output_{path, false}
    {}

    void write()
    {
        json_.open('{');
        json_.member("snapshot_format_version", 1);
        json_.member("ssid", analysis_id);
        json_.member("snapshot_version", analysis_version);
        json_.key("attributes");
        json_.open('[');
        write_names();
        write_heartbeats();
        if (std::ranges::any_of(snapshot_.symbols, [](auto& each) { return !each.file.empty(); })) {
            write_locations();
        }
        json_.close(']');
        json_.close('}');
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
        write_entry({snapshot_.library_path, attribute, "path"}, quark, 0, {});
    }

    void set(Quark quark, std::uint64_t offset, std::string_view value)
    {
        write_entry({fmt::format("n{}", made_up_paths_++)}, quark, offset, value);
    }

    void write_entry(std::initializer_list<std::string_view> path, Quark quark,
                     std::uint64_t offset, std::string_view value)
    {
        json_.object([&] {
            json_.array_member("Path", path);
            json_.key("Value");
            json_.object([&] {
                json_.member("start", snapshot_.first_time + offset);
                // The value lasts until the next one.
                json_.member("end", INT64_MIN);
                json_.member("quark", static_cast<int>(quark));
                json_.member("type", value.empty() ? "null" : "java.lang.String");
                if (!value.empty()) {
                    json_.member("value", value);
                }
            });
        });
        output_.end_record();
    }

    const StateSnapshot& snapshot_;
    io::Output output_;
    /// Trace Compass reads the file in Java's default character set.
    text::JsonWriter json_{output_.buffer(), {.levels_with_lines = 2, .is_inert = true}};
    std::size_t made_up_paths_ = 0;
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
