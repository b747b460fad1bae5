#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "formats/austin_text/syntax.hpp"
#include "formats/mojo/stack_ids.hpp"

namespace babelcall::austin_text {

/// Gives a sample its thread and frames, each distinct spelling of which is parsed once.
class StackParser {
public:
    /// Returns a sample without metrics, valid until the next call; or nothing if the stack is not
    /// one. Throws mojo::BadData past a limit.
    std::optional<model::Sample> parse(const SampleLine& line);

    /// An estimate of the memory held.
    std::size_t bytes() const { return table_.bytes() + spelling_bytes_; }

private:
    struct KnownFrame {
        std::string_view spelling;
        const model::Frame* frame = nullptr;
        /// What followed it last. That usually follows again, and comparing is cheaper than
        /// hashing.
        KnownFrame* next = nullptr;
    };

    KnownFrame* find_first_frame(std::string_view stack, KnownFrame& previous);
    const model::Frame* take_frame(std::string_view& stack);
    const model::Frame* learn_frame(std::string_view spelling);
    std::string_view thread_of(std::string_view spelling);
    void count_spelling(std::string_view spelling);

    model::FrameTable table_;
    absl::node_hash_map<std::string, KnownFrame> frames_;
    /// Stands before the outermost frame.
    KnownFrame root_;
    absl::flat_hash_map<std::string, std::string_view> threads_;
    std::size_t spelling_bytes_ = 0;
    mojo::StackIds stack_ids_;
    std::vector<const model::Frame*> stack_;
};

} // namespace babelcall::austin_text
