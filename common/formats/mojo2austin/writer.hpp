#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "io/output.hpp"
#include "model/record_handler.hpp"

namespace babelcall::mojo2austin {

/// Prints samples and metadata as austin-python's `mojo2austin` does, quirks included.
class Writer final : public model::RecordHandler {
public:
    explicit Writer(io::Output& output)
        : output_{output}, is_terminal_{output.terminal_width().has_value()}
    {}

    /// mojo2austin prints a sample only when the next one starts, so after any metadata between
    /// them. This prints the one that is waiting.
    void release_sample();
    bool has_skipped_calls() const { return has_skipped_calls_; }

    void on_call_entry(const model::Stamp&, const model::CallEntry&) override
    {
        has_skipped_calls_ = true;
    }
    void on_function_entry(const model::Stamp&, const model::FunctionEntry&) override
    {
        has_skipped_calls_ = true;
    }
    void on_metadata(const model::Stamp& stamp, const model::Metadata& metadata) override;
    void on_sample(const model::Stamp& stamp, const model::Sample& sample) override;

private:
    /// A thread's name, and its latest stack, which its next sample most often repeats.
    struct ThreadText {
        std::string name;
        const model::Origin* origin = nullptr;
        std::uint64_t stack_id = 0;
        std::string stack;
    };

    void append_text(std::string& out, std::string_view text) const;
    ThreadText& text_of_thread(std::string_view thread);
    const std::string& text_of(const model::Frame& frame);

    io::Output& output_;
    bool is_terminal_;
    bool has_skipped_calls_ = false;
    std::string waiting_sample_;
    absl::flat_hash_map<std::string, ThreadText> thread_texts_;
    std::vector<std::string> frame_texts_;
};

} // namespace babelcall::mojo2austin
