#pragma once

#include <functional>
#include <memory>
#include <tuple>

#include <absl/container/node_hash_map.h>

#include "symbols/binary.hpp"
#include "symbols/symbol_list.hpp"

namespace babelcall::symbols {

/// Where the names of functions come from.
struct Sources {
    /// Stands for the traced machine's root directory.
    std::filesystem::path sysroot = "/";
    /// For what no binary names. It may be null.
    std::shared_ptr<const SymbolList> list;
};

/// Names the functions at addresses, and never guesses: one that it cannot name is called
/// `file+0xoffset`, or by its address.
class Symbolizer {
public:
    using Warn = std::function<void(const std::string&)>;

    /// `warn` is called at most once for each binary.
    Symbolizer(Sources sources, Warn warn) : sources_{std::move(sources)}, warn_{std::move(warn)} {}

    /// The result lasts as long as the symbolizer, and is the same in every process that maps the
    /// same file.
    const Function& function_at(const Mapping& mapping, std::uint64_t address);
    /// For an address in no known mapping. Null unless the list has it.
    const Function* listed_function_at(std::uint64_t address);
    const Function& bare_address(std::uint64_t address);

private:
    using Functions = absl::node_hash_map<std::uint64_t, Function>;

    struct Object {
        Object(const Mapping& mapping, const std::filesystem::path& sysroot)
            : binary{mapping, sysroot}
        {}

        Binary binary;
        /// By offset.
        Functions functions;
        bool has_warned = false;
    };

    void warn_of_unnamed(const Binary& binary, const Mapping& mapping) const;

    Sources sources_;
    Warn warn_;
    /// By path, build id and size.
    absl::node_hash_map<std::tuple<std::string, std::string, std::uint64_t>, Object> objects_;
    Functions listed_;
    Functions bare_;
};

} // namespace babelcall::symbols
