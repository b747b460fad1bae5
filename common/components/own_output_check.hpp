#pragma once

#include <filesystem>
#include <string_view>

#include "bt2/logger.hpp"

namespace babelcall::components {

/// Finds out whether a run reads the file or trace that it is about to replace.
class OwnOutputCheck {
public:
    /// Does nothing unless `output` exists.
    explicit OwnOutputCheck(const std::filesystem::path& output);

    /// Our sources and source.ctf.fs name each stream after its file. Throws if the output was
    /// found in a directory along with other inputs, from which it was most likely made.
    void note_stream(std::string_view name, const bt2::Logger& log);

    bool is_output_read() const { return is_output_read_; }

private:
    bool was_found_in_directory() const;

    std::filesystem::path output_;
    bool is_output_read_ = false;
    bool has_other_input_ = false;
};

} // namespace babelcall::components
