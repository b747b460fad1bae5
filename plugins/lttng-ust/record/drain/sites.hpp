#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "drain/limits.hpp"
#include "symbols/binary.hpp"

// What calls are calls of.
namespace babelcall::record {

/// Where a batch has defined something.
struct BatchSlot {
    /// Batches count from 1.
    std::uint64_t batch = 0;
    std::uint32_t index = 0;
};

/// A program or a library in a recorded process.
struct LoadedObject {
    symbols::Mapping mapping;
    bool is_program = false;
    /// When it was first called, in nanoseconds since the epoch.
    std::int64_t seen_at = 0;
    BatchSlot slot;
};

/// An instrumented function as one line calls it, or the name of a mark.
struct Site {
    bool is_mark = false;
    /// Empty for a function that has none.
    std::string_view name;
    BatchSlot slot;
    Traits traits;

    // Of a function.
    /// Whether its entries have arguments.
    bool has_values = false;
    /// Null if no object holds it.
    LoadedObject* object = nullptr;
    /// From the object's start. For a function that is no machine code, a number above all
    /// addresses.
    std::uint64_t offset = 0;
    /// The number of the note that names it, or 0.
    std::uint64_t saved = 0;
    /// The same for the line.
    std::uint64_t call_line = 0;
    /// Only for --values, and a function that is built with -mfentry.
    const symbols::Signature* signature = nullptr;
    /// The latest mark that was found to be its own.
    const Site* own_mark = nullptr;
};

/// Reads the files of one program's objects.
class Symbols {
public:
    struct Saved {
        /// It lasts as long as the program's record.
        const symbols::Function* function = nullptr;
        std::uint64_t number = 0;
    };

    virtual ~Symbols() = default;

    /// Empty if the function has no name.
    virtual Saved save_function(const LoadedObject& object, std::uint64_t offset) = 0;
    /// For a function that no binary describes.
    virtual Saved save_named(symbols::Function function) = 0;
    virtual std::optional<std::string> variable_at(const LoadedObject& object,
                                                   std::uint64_t offset) = 0;
    /// As Binary's. It lasts as long as the program's record.
    virtual const symbols::Signature* signature_at(const LoadedObject& object, std::uint64_t offset,
                                                   std::uint64_t place) = 0;
    /// Returns the number of a note that gives an instruction's line or, with `is_inlined`, that of
    /// the inlined call around it; or 0.
    virtual std::uint64_t save_call_line(const LoadedObject& object, std::uint64_t offset,
                                         bool is_inlined) = 0;
    /// How many inlined calls enclose an instruction, if that is known.
    virtual std::optional<unsigned> inlining_at(const LoadedObject& object,
                                                std::uint64_t offset) = 0;
};

} // namespace babelcall::record
