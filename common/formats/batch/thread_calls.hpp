#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/batch/contents.hpp"
#include "model/record_handler.hpp"

namespace babelcall::batch {

/// What a function's site stands for.
struct Function {
    std::string_view name;
    const model::CallSite* site = nullptr;
    /// Its calls are left out.
    bool is_hidden = false;
    /// Whether it has been seen to hold a mark of its own name. Its sites share this.
    std::optional<bool>* is_marked = nullptr;
};

class FunctionNames {
public:
    /// `object` may be null. What the result refers to must last as long as the reader.
    virtual Function find(const Object* object, const Site& site) = 0;
    /// For a function that the recorder has named. The text is copied.
    virtual Function keep(std::string_view name, std::string_view file, std::uint32_t line) = 0;
    virtual bool is_name_of(std::string_view marked_name, std::string_view function) const = 0;

protected:
    ~FunctionNames() = default;
};

/// A batch whose functions have been found.
struct NamedContents {
    Contents contents;
    /// By site.
    std::vector<Function> functions;
    std::uint64_t first_record = 0;
};

/// As the provider spells it.
std::string thread_token(std::uint64_t pid, std::uint64_t tid);

/// Turns the records of one writer into calls.
class ThreadCalls {
public:
    ThreadCalls(model::RecordHandler& handler, const FunctionNames& names, std::uint64_t pid,
                std::uint64_t tid, std::uint64_t writer);

    const std::string& thread() const { return thread_; }

    void play(const model::Stamp& stamp, const NamedContents& batch, std::size_t index);

    // In version 1, a function that is both marked and instrumented has each call twice, one inside
    // the other. The marked one has the values, so it is the one kept.
    void enter_function(const model::Stamp& stamp, const NamedContents& batch, std::size_t index);
    void exit_function(const model::Stamp& stamp, const Function& function);
    void enter_mark(const model::Stamp& stamp, const NamedContents& batch, std::size_t index);
    void exit_mark(const model::Stamp& stamp, std::uint64_t entry, std::string_view function,
                   const Result& result);
    /// After a loss, any of them may have ended.
    void forget_functions() { frames_.clear(); }

private:
    struct Frame {
        const model::CallSite* site;
        bool is_left_out;
    };

    struct OpenMark {
        std::uint64_t number;
        std::int64_t time;
        bool is_left_out;
    };

    /// Empty if the batch ends before it can tell.
    std::optional<bool> is_mark_ahead(const NamedContents& batch, std::size_t index) const;
    void play_mark(const model::Stamp& stamp, const NamedContents& batch, std::size_t index);
    std::string_view call_id(std::uint64_t number);

    model::RecordHandler& handler_;
    const FunctionNames& names_;
    std::uint64_t pid_;
    std::string thread_;
    std::string call_id_;
    std::string arguments_;
    std::vector<Frame> frames_;
    /// In order of number.
    std::vector<OpenMark> marks_;
    /// The latest record, if that is a function's entry that was passed on at the end of a batch.
    std::optional<std::pair<std::uint64_t, Function>> undecided_;
};

} // namespace babelcall::batch
