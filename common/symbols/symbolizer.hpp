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

    bool are_given() const { return list || sysroot != "/"; }
};

/// Names the functions at addresses, and never guesses: one that it cannot name is called
/// `file+0xoffset`, or by its address.
class Symbolizer {
public:
    using Warn = std::function<void(const std::string&)>;

    /// `warn` is called at most once for each binary.
    Symbolizer(Sources sources, Warn warn) : sources_{std::move(sources)}, warn_{std::move(warn)} {}

    /// Takes these in place of the constructor's. It must come before the first function.
    void use(Sources sources) { sources_ = std::move(sources); }

    /// The result lasts as long as the symbolizer, and is the same in every process that maps the
    /// same file.
    const Function& function_at(const Mapping& mapping, std::uint64_t address);
    /// The address of the function whose code is at this one, or 0. It opens no file, and so knows
    /// only those in which it has named a function.
    std::uint64_t start_of_function(const Mapping& mapping, std::uint64_t address);
    /// For an address in no known mapping. Null unless the list has it.
    const Function* listed_function_at(std::uint64_t address);
    const Function& bare_address(std::uint64_t address);

private:
    using Functions = absl::node_hash_map<std::uint64_t, Function>;

    /// A path, a build id, a size, and whether the file is newer than the mapping.
    using Key = std::tuple<std::string, std::string, std::uint64_t, bool>;

    struct Object {
        /// Empty if the file is newer.
        std::optional<Binary> binary;
        /// By offset.
        Functions functions;
        bool has_warned = false;
    };

    Key key_of(const Mapping& mapping);
    void warn_of_unnamed(const Object& object, const Mapping& mapping) const;

    Sources sources_;
    Warn warn_;
    absl::node_hash_map<Key, Object> objects_;
    /// By path: when the file last changed.
    absl::node_hash_map<std::string, std::int64_t> changes_;
    Functions listed_;
    Functions bare_;
};

} // namespace babelcall::symbols
