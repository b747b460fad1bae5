#include "components/file_source.hpp"

#include <algorithm>

#include <absl/container/flat_hash_set.h>
#include <unistd.h>

#include "base/error.hpp"
#include "components/file_iterator.hpp"
#include "io/pipes.hpp"

namespace babelcall::components {
namespace {

/// The muxer's cost for each event grows with its ports.
void suggest_merging(const bt2::Logger& log, std::size_t port_count)
{
    constexpr std::size_t many_ports = 32;
    static std::atomic<bool> has_suggested = false;
    if (port_count >= many_ports && !has_suggested.exchange(true)) {
        log.note("{} inputs are much faster to read as one: give babeltrace2 their directory, "
                 "followed by `-p merge=yes`",
                 port_count);
    }
}

/// A second reading of a pipe. Refusing to make it would put errors in the log, where a filter
/// only wants to know whether it can look ahead.
class UnseekableInput final : public bt2::Iterator {
public:
    UnseekableInput(const bt2::IteratorSetup& setup, std::string path)
        : Iterator{setup}, path_{std::move(path)}
    {}

    bool can_seek_beginning() const override { return false; }
    bool can_seek_forward() const override { return false; }

private:
    bt2::Flow produce() override
    {
        throw base::Error{"`{}` is a pipe, and cannot be read twice", path_};
    }
    bool seek_beginning() override { return true; }

    std::string path_;
};

} // namespace

std::vector<std::string> port_names(const bt2::Params& params)
{
    if (params.flag("merge")) {
        return {"out"};
    }
    std::vector<std::string> names;
    absl::flat_hash_set<std::string> taken;
    for (std::string name : params.strings("inputs")) {
        while (!taken.insert(name).second) {
            name += fmt::format("#{}", names.size());
        }
        names.push_back(std::move(name));
    }
    return names;
}

FileSource::FileSource(const bt2::Setup& setup, std::unique_ptr<FileFormat> format)
    : Source{setup}, format_{std::move(format)}, options_{*format_, log(),
                                                          setup.params.flag("follow"),
                                                          setup.params.flag("strict")},
      merges_{setup.params.flag("merge")}
{
    for (const std::string& path : setup.params.strings("inputs")) {
        inputs_.push_back({path, io::is_pipe(path)});
        // Fail now, before a sink has made any output.
        if (!options_.follow && !inputs_.back().is_pipe && ::access(path.c_str(), R_OK) != 0) {
            base::throw_system_error("open", path);
        }
    }
    if (merges_) {
        // Simultaneous events then come in an order that the file system has no say in.
        std::ranges::sort(inputs_, {}, &InputPath::path);
    }
    for (const std::string& name : port_names(setup.params)) {
        add_port(name, format_->has_dates() ? bt2::Role::Plain : bt2::Role::Undated);
        is_being_read_.push_back(false);
    }
}

std::unique_ptr<bt2::Iterator> FileSource::iterate(const bt2::IteratorSetup& setup)
{
    const auto inputs = std::span{inputs_}.subspan(setup.port_index, merges_ ? inputs_.size() : 1);
    const auto pipe = std::ranges::find_if(inputs, &InputPath::is_pipe);
    if (is_being_read_[setup.port_index] && pipe != inputs.end()) {
        return std::make_unique<UnseekableInput>(setup, pipe->path);
    }
    is_being_read_[setup.port_index] = true;
    auto iterator = std::make_unique<FileIterator>(setup, inputs, options_);
    suggest_merging(log(), iterator->downstream().own_port_count);
    return iterator;
}

} // namespace babelcall::components
