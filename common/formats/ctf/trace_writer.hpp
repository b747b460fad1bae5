#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/ctf/names.hpp"
#include "formats/ctf/schema.hpp"

namespace babelcall::ctf {

/// One trace's directory and metadata. Declarations may come at any time: they reach the disk
/// before the next packet does. Nothing is created until then.
class TraceWriter {
public:
    /// `footprint` counts the memory that the trace's streams hold.
    TraceWriter(std::filesystem::path directory, std::size_t& footprint);

    void set_environment(Environment environment);
    /// Says so in the environment, until that is set again.
    void mark_input_stopped_early();
    /// Returns the name by which a stream class refers to it.
    std::string add_clock(const Clock& clock);
    void declare(const StreamClass& stream);
    void declare(const EventClass& event);

    /// Replaces the metadata file in one step, if it is out of date.
    void write_metadata();
    /// Moves the trace into a new subdirectory of its directory, leaving it readable throughout.
    void move_down(const std::string& name);

    const std::filesystem::path& directory() const { return directory_; }

    // For StreamWriter.
    const Uuid& uuid() const { return uuid_; }
    std::size_t& footprint() const { return footprint_; }
    std::string claim_stream_file(std::string_view stream_name);

private:
    struct NamedClock {
        Clock clock;
        std::string name;
    };

    std::filesystem::path directory_;
    std::size_t& footprint_;
    Uuid uuid_;
    Environment environment_;
    std::vector<NamedClock> clocks_;
    UniqueNames clock_names_;
    UniqueNames file_names_;
    std::string declarations_;
    bool is_on_disk_ = false;
    bool is_up_to_date_ = false;
};

} // namespace babelcall::ctf
