#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "bt2/iterator.hpp"
#include "components/file_format.hpp"

namespace babelcall::components {

inline constexpr bt2::ParamSpec inputs_param{"inputs",
                                             bt2::ParamType::Strings,
                                             "Files or pipes to read; they may be gzip or zstd.",
                                             {},
                                             true};
inline constexpr bt2::ParamSpec follow_param{"follow", bt2::ParamType::Boolean,
                                             "Keep reading as a file grows, like `tail -F`."};

/// A source with one port, trace and stream per input. Its table has `inputs_param` and
/// `follow_param`.
class FileSource : public bt2::Source {
public:
    std::unique_ptr<bt2::Iterator> iterate(const bt2::IteratorSetup& setup) override;

protected:
    FileSource(const bt2::Setup& setup, std::unique_ptr<FileFormat> format);

private:
    std::unique_ptr<FileFormat> format_;
    std::vector<std::string> paths_;
    bool follows_;
    std::deque<bool> has_warned_;
    std::vector<bool> is_being_read_;
};

/// Each input's path, made unique where one is given twice.
std::vector<std::string> port_names(const std::vector<std::string>& paths);

} // namespace babelcall::components
