#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bt2/iterator.hpp"
#include "components/input_stream.hpp"

namespace babelcall::components {

inline constexpr bt2::ParamSpec inputs_param{"inputs",
                                             bt2::ParamType::Strings,
                                             "Files or pipes to read; they may be gzip or zstd.",
                                             {},
                                             true};
inline constexpr bt2::ParamSpec follow_param{"follow", bt2::ParamType::Boolean,
                                             "Keep reading as a file grows, like `tail -F`."};
inline constexpr bt2::ParamSpec merge_param{
    "merge", bt2::ParamType::Boolean,
    "Send all inputs by one port, in time order. Much faster for many files."};

/// A source with one trace and stream per input. Its table has `inputs_param`, `follow_param`,
/// `merge_param` and a `strict`.
class FileSource : public bt2::Source {
public:
    std::unique_ptr<bt2::Iterator> iterate(const bt2::IteratorSetup& setup) override;

protected:
    FileSource(const bt2::Setup& setup, std::unique_ptr<FileFormat> format);

private:
    std::unique_ptr<FileFormat> format_;
    SourceOptions options_;
    bool merges_;
    std::vector<InputPath> inputs_;
    std::vector<bool> is_being_read_;
};

/// Each input's path, made unique where one is given twice; or with `merge`, one name.
std::vector<std::string> port_names(const bt2::Params& params);

} // namespace babelcall::components
