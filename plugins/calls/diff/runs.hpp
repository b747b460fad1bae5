#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/catalog.hpp"
#include "bt2/message.hpp"
#include "bt2/shared.hpp"

namespace babelcall::plugin::diff {

/// Sorts the inputs into the base run and the new one.
class Runs {
public:
    /// `catalog` is only remembered here.
    explicit Runs(const analysis::Catalog& catalog) : catalog_{catalog} {}

    /// Follows the reading of each message. An origin has no path, and a file's name will not tell
    /// `before/debug.info` from `after/debug.info`.
    void note(bt2::Message message)
    {
        if (known_processes_ < catalog_.processes().size() ||
            message.type() == bt2::MessageType::StreamBeginning) {
            note_stream(message.stream());
        }
    }

    /// Throws, with a list of the inputs, unless `base` is in the names of some but not all.
    void split(std::string_view base);

    bool is_base(const model::Origin& origin) const;
    /// Of one run's inputs, sorted, and without the folders that all inputs share.
    std::vector<std::string> names(bool of_base) const;

private:
    struct Input {
        bt2::Shared<bt2::Trace> trace;
        std::string path;
        std::string trace_name;
        std::string short_path;
        bool is_base = false;
    };

    void note_stream(bt2::Stream stream);
    void shorten_paths();

    const analysis::Catalog& catalog_;
    std::size_t known_processes_ = 0;
    std::vector<Input> inputs_;
    absl::flat_hash_map<const void*, std::size_t> by_trace_;
    absl::flat_hash_map<const model::Origin*, std::size_t> by_origin_;
};

/// As in `a.mojo, b.mojo and 3 more`.
std::string listed(const std::vector<std::string>& names, std::size_t most);

} // namespace babelcall::plugin::diff
