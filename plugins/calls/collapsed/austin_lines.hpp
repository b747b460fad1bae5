#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "calls/record_handler.hpp"
#include "io/output.hpp"

namespace babelcall::plugin {

/// Prints samples and metadata as austin-python's `mojo2austin` does, quirks included.
class AustinLines final : public calls::RecordHandler {
public:
    explicit AustinLines(io::Output& output)
        : output_{output}, is_terminal_{output.terminal_width().has_value()}
    {}

    /// mojo2austin prints a sample only when the next one starts, so after any metadata between
    /// them. This prints the one that is waiting.
    void release_sample();
    bool has_skipped_calls() const { return has_skipped_calls_; }

    void on_call_entry(const calls::Stamp&, const ouroboros::CallEntry&) override
    {
        has_skipped_calls_ = true;
    }
    void on_metadata(const calls::Stamp& stamp, const mojo::Metadata& metadata) override;
    void on_sample(const calls::Stamp& stamp, const mojo::Sample& sample) override;

private:
    /// A thread's name, and its latest stack, which its next sample most often repeats.
    struct ThreadText {
        std::string name;
        const calls::Origin* origin = nullptr;
        std::uint64_t stack_id = 0;
        std::string stack;
    };

    void append_text(std::string& out, std::string_view text) const;
    ThreadText& text_of_thread(std::string_view thread);
    const std::string& text_of(const mojo::Frame& frame);

    io::Output& output_;
    bool is_terminal_;
    bool has_skipped_calls_ = false;
    std::string waiting_sample_;
    absl::flat_hash_map<std::string, ThreadText> thread_texts_;
    std::vector<std::string> frame_texts_;
};

} // namespace babelcall::plugin
