#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "model/calls.hpp"

namespace babelcall::analysis {

enum class Verdict : std::uint8_t {
    Keep,
    Drop,
    /// An entry whose fate depends on how its call ends.
    Wait,
    /// Keep it with other frames.
    Rewrite,
};

/// A model::CallCut that owns its text.
struct KeptCut {
    std::string input;
    std::string thread;
    std::uint32_t lane;
    std::string call_id;
    std::string function;
    model::CutCause cause;

    model::CallCut record() const { return {input, thread, lane, call_id, function, cause}; }
};

/// What is to become of one record.
struct Decision {
    /// An origin's index, a pid and a task's id.
    using TaskKey = std::tuple<std::uint32_t, std::int64_t, std::uint64_t>;

    struct Settlement {
        std::uint64_t position;
        bool keep;
    };

    Verdict verdict = Verdict::Keep;
    /// Where the record stands in the input.
    std::uint64_t position = 0;
    /// Roughly the memory that holding it takes, in kibibytes.
    std::uint64_t weight = 0;

    /// Entries that were told to wait, and are decided now.
    std::vector<Settlement> settled;
    /// Whether the record is the exit of the last of those.
    bool ends_settled_call = false;
    /// To go before the record, whatever its verdict.
    std::vector<KeptCut> cuts;

    /// To rewrite: the frames to keep, by their place among the record's own and then its task's.
    std::vector<std::uint32_t> frames;
    /// To rewrite: integer fields that change.
    std::vector<std::pair<std::string_view, std::uint64_t>> integers;
    /// The task whose frames the record reports, or may take.
    std::optional<TaskKey> task;
    bool reports_task = false;
};

} // namespace babelcall::analysis
