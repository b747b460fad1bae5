#pragma once

#include <filesystem>
#include <optional>

#include "drain/output.hpp"
#include "formats/recording/writer.hpp"
#include "io/descriptor.hpp"
#include "options.hpp"

namespace babelcall::record {

/// Writes the recording to a directory that only its owner can read.
class DirectoryOutput final : public Output {
public:
    /// Throws if the directory is there and may not be replaced. `file_mask` is the user's own.
    DirectoryOutput(const Options& options, mode_t file_mask);
    /// Removes what it has made, unless that is to be kept.
    ~DirectoryOutput() override;

    /// Absolute, since the command may rename what leads there.
    const std::filesystem::path& path() const { return path_; }
    const std::string& id() const { return writer_.id(); }
    void keep() { is_kept_ = true; }

    void write(const batch::Event& event) override { writer_.write(event); }
    void write_names(const batch::Event& event) override { writer_.write_names(event); }
    void advance_to(std::int64_t time) override { writer_.advance_to(time); }

private:
    /// Tells another recorder that this one is still at work.
    io::Descriptor lock_;
    std::filesystem::path path_;
    std::filesystem::path calls_path_;
    recording::Writer writer_;
    bool is_kept_ = false;
};

} // namespace babelcall::record
