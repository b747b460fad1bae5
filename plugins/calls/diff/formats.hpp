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
};

/// Sentences on how to read the comparison.
std::vector<std::string> notes_on(const Comparison& comparison);
/// One sentence. The result must have a verdict.
std::string describe_verdict(const Result& result);

void write_text(const Result& result, std::size_t limit, io::Output& output);
void write_json(const Result& result, std::size_t limit, io::Output& output);
void write_csv(const Result& result, std::size_t limit, io::Output& output);
void write_html(const Result& result, const analysis::Catalog& catalog,
                const analysis::CallTree& tree, const Runs& runs, io::Output& output);

} // namespace babelcall::plugin::diff
