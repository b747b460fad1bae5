#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>

#include "symbols/mapping.hpp"

namespace babelcall::symbols {

/// One thing that a tracer says of a process's mappings.
struct MapChange {
    enum class Kind : std::uint8_t {
        /// A list of all mappings follows.
        ListStart,
        Listed,
        ListEnd,
        Loaded,
        /// It follows its mapping. The remaining kinds set no more than `start` and `build_id`.
        BuildId,
        Unloaded,
        /// `dlclose` was called, and the trace will not say whether that unloaded anything.
        Closed,
    };

    Kind kind;
    std::int64_t time = 0;
    /// The thread that says so, or 0.
    std::uint64_t thread = 0;
    Mapping mapping;
    bool awaits_build_id = false;
};

/// The mappings of one process. A tracer may describe one only after its first calls: a library's
/// constructors run before `dlopen` returns, and a snapshot has its list at the end. So it also
/// takes the changes that a reader has seen ahead.
class AddressSpace {
public:
    struct Answer {
        /// Null if unknown. It lasts until the next change.
        const Mapping* mapping;
        /// If not, more changes from ahead may give a better one.
        bool is_final;
        bool is_from_ahead = false;
    };

    /// Returns whether this shows that the process has become another program.
    bool apply(const MapChange& change);
    /// Notes a change that `apply` has yet to get. They must come in order.
    void foresee(const MapChange& change);

    Answer find(std::uint64_t address) const;

private:
    struct Present {
        Mapping mapping;
        bool is_in_list = true;
        bool is_closed = false;
    };

    void add(const Mapping& mapping);
    bool end_list();
    Answer find_ahead(std::uint64_t address) const;

    /// By start.
    std::map<std::uint64_t, Present> present_;
    std::optional<std::uint64_t> listing_thread_;
    /// Whether the list that is being read has named the program that the last one did.
    bool has_same_program_ = true;
    std::list<MapChange> ahead_;
};

} // namespace babelcall::symbols
