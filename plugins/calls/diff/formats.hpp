#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diff/comparison.hpp"
#include "diff/gate.hpp"
#include "io/output.hpp"

namespace babelcall::plugin::diff {

/// All that is written. Its texts are not escaped for any output.
struct Result {
    const Comparison& comparison;
    FunctionMatches& matches;
    std::vector<std::string> base_inputs;
    std::vector<std::string> new_inputs;
    bool is_complete;
    std::optional<Gate::Verdict> verdict;

    bool has_failed() const { return verdict && verdict->outcome == Gate::Outcome::Failed; }
};

/// The comparison by function in which renames are followed, and the function of each node in it.
struct Paired {
    std::vector<const analysis::Function*> functions;
    Comparison comparison;
};

/// Sentences on how to read the comparison.
std::vector<std::string> notes_on(const Comparison& comparison);
/// Sentences without their full stops, of which the first can stand alone. None without a verdict.
std::vector<std::string> describe_verdict(const Result& result);

void write_text(const Result& result, std::size_t limit, io::Output& output);
void write_json(const Result& result, std::size_t limit, io::Output& output);
void write_csv(const Result& result, std::size_t limit, io::Output& output);
void write_html(const Result& result, const Paired& paired, const analysis::Catalog& catalog,
                const analysis::CallTree& tree, const Runs& runs, io::Output& output);

} // namespace babelcall::plugin::diff
