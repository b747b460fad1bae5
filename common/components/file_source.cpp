#include "components/file_source.hpp"

#include <absl/container/flat_hash_set.h>
#include <unistd.h>

#include "base/error.hpp"
#include "components/file_iterator.hpp"

namespace babelcall::components {

std::vector<std::string> port_names(const std::vector<std::string>& paths)
{
    std::vector<std::string> names;
    absl::flat_hash_set<std::string> taken;
    for (const std::string& path : paths) {
        std::string name = path;
        while (!taken.insert(name).second) {
            name += fmt::format("#{}", names.size());
        }
        names.push_back(std::move(name));
    }
    return names;
}

FileSource::FileSource(const bt2::Setup& setup, std::unique_ptr<FileFormat> format)
    : Source{setup}, format_{std::move(format)}, paths_{setup.params.strings("inputs")},
      follows_{setup.params.flag("follow")}, has_warned_(paths_.size()),
      is_being_read_(paths_.size())
{
    for (const std::string& path : paths_) {
        // Fail now, before a sink has made any output.
        if (!follows_ && !io::is_pipe(path) && ::access(path.c_str(), R_OK) != 0) {
            base::throw_system_error("open", path);
        }
    }
    for (const std::string& name : port_names(paths_)) {
        add_port(name);
    }
}

std::unique_ptr<bt2::Iterator> FileSource::iterate(const bt2::IteratorSetup& setup)
{
    if (is_being_read_[setup.port_index] && io::is_pipe(paths_[setup.port_index])) {
        throw base::Error{"`{}` is a pipe, and cannot be read twice", paths_[setup.port_index]};
    }
    is_being_read_[setup.port_index] = true;
    return std::make_unique<FileIterator>(setup, *format_, log(),
                                          FileIterator::Options{paths_[setup.port_index], follows_,
                                                                bt2::look_downstream(setup.port),
                                                                has_warned_[setup.port_index]});
}

} // namespace babelcall::components
