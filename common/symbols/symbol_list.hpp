#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "symbols/binary.hpp"

namespace babelcall::symbols {

/// A file of `nm` output, with any of its options -C, -D, -l, -n and -S. Where `nm` was given
/// several files, each has a part under its name.
class SymbolList {
public:
    /// Throws if the file cannot be read or lists no function.
    explicit SymbolList(const std::string& path);

    /// The function that starts at this address. `mapping` is null if the trace has none for it.
    std::optional<Function> function_at(const Mapping* mapping, std::uint64_t address) const;
    /// The address of the function whose code is at this one, or 0.
    std::uint64_t start_of_function(const Mapping& mapping, std::uint64_t address) const;

private:
    struct Part {
        absl::btree_map<std::uint64_t, Function> functions;
        /// The value of `_end`, by which a list betrays that it is of another program or build.
        std::optional<std::uint64_t> end;

        std::optional<Function> find(std::uint64_t value) const;
    };

    const Part* part_of(const Mapping& mapping) const;

    /// By the file's base name, which is empty if `nm` gave none.
    absl::flat_hash_map<std::string, Part> parts_;
};

} // namespace babelcall::symbols
