#pragma once

#include <vector>

#include "analysis/call_tree.hpp"
#include "analysis/unique_names.hpp"
#include "diff/moved_files.hpp"
#include "diff/runs.hpp"

namespace babelcall::plugin::diff {

/// Makes one function of two that differ only in where their code was installed.
class FunctionMatches {
public:
    FunctionMatches(const analysis::Catalog& catalog, const analysis::CallTree& tree,
                    const Runs& runs);
    FunctionMatches(const FunctionMatches&) = delete;
    FunctionMatches& operator=(const FunctionMatches&) = delete;

    /// By function: its match in the new run, or else itself.
    std::span<const analysis::Function* const> representatives() const { return representatives_; }
    /// Where the new run has the function's file.
    std::string_view file_of(const analysis::Function& function) const;

    /// Labels are those of `labelled(function)`, so that a match is not taken for a namesake.
    analysis::UniqueNames& labels() { return labels_; }
    const analysis::Function& labelled(const analysis::Function& function) const
    {
        return *labelled_[representatives_[function.index]->index];
    }

private:
    const analysis::Function& add_labelled(const analysis::Function& function);

    PathPairs moved_files_;
    std::vector<const analysis::Function*> representatives_;

    analysis::Catalog distinct_;
    std::vector<const analysis::Function*> labelled_;
    analysis::UniqueNames labels_{distinct_};
};

} // namespace babelcall::plugin::diff
