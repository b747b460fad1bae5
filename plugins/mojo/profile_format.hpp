#pragma once

#include "bt2/params.hpp"
#include "components/file_format.hpp"
#include "events/schemas.hpp"
#include "formats/mojo/profile_reader.hpp"

namespace babelcall::plugin {

inline constexpr bt2::ParamSpec start_time_param{
    "start-time", bt2::ParamType::String,
    "When recording began, in ISO 8601; or \"mtime\" if it ended when the file\n"
    "      was last written. Default: that beside an input with dates, else the Unix epoch."};
inline constexpr bt2::ParamSpec frames_param{
    "frames", bt2::ParamType::Choice,
    "\"ids\" is smaller and faster, but does not survive --begin.", "inline|ids"};

/// Sends a profile as `mojo:*` events, whether it is MOJO or text.
class ProfileFormat final : public components::FileFormat {
public:
    /// Takes `start-time`, `frames` and `strict`. Without `make_parser`, it reads MOJO.
    explicit ProfileFormat(const bt2::Params& params, mojo::MakeParser make_parser = {});

    bool has_dates() const override { return has_start_time_; }
    std::unique_ptr<components::RecordCursor>
    open(io::Input& input, const std::string& path,
         const bt2::Downstream& downstream) const override;

private:
    mojo::ReadOptions options_;
    std::optional<events::FrameForm> form_;
    bool has_start_time_ = false;
    bool starts_from_mtime_ = false;
};

} // namespace babelcall::plugin
