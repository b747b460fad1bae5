#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/batch/contents.hpp"
#include "model/record_handler.hpp"

namespace babelcall::batch {

/// What a function's site stands for. A mark's has no function.
struct FunctionSite {
    const model::NativeFunction* function = nullptr;
    /// As in model::FunctionEntry.
    std::uint64_t caller = 0;
    const model::SourceLocation* called_at = nullptr;
};

/// What its results refer to must last as long as the reader.
class FunctionNames {
public:
    virtual FunctionSite find(const Event& batch, const Contents& contents, const Site& site) = 0;
    /// For a function that the recorder has named. The text is copied.
    virtual const model::NativeFunction& keep(std::string_view name,
                                              const model::SourceLocation& source) = 0;

protected:
    ~FunctionNames() = default;
};

/// A batch whose functions have been found.
struct NamedContents {
    Contents contents;
    /// By site.
    std::vector<FunctionSite> functions;
    std::uint64_t first_record = 0;
};

/// As the provider spells it.
std::string thread_token(std::uint64_t pid, std::uint64_t tid);

/// Passes on the records of one writer.
class ThreadCalls {
public:
    ThreadCalls(model::RecordHandler& handler, const model::Origin& origin, const Event& batch);

    const std::string& thread() const { return thread_; }
    std::uint64_t tid() const { return tid_; }

    /// `tid_of(writer)` gives the thread of another writer of version 1, or 0 if there is none.
    template <typename TidOf>
    void play(std::int64_t time, const NamedContents& batch, std::size_t index, TidOf tid_of)
    {
        const Record& record = batch.contents.records()[index];
        if (batch.functions[record.site].function) {
            play_function(time, batch, index);
        } else if (record.kind == ItemKind::Entry) {
            enter_mark(time, batch, index);
        } else {
            Result result = batch.contents.result(record);
            if (record.kind == ItemKind::OtherExit && batch.contents.version() == 1) {
                result.tid = tid_of(result.writer);
            }
            exit_mark(time, batch, index, result);
        }
    }

private:
    void play_function(std::int64_t time, const NamedContents& batch, std::size_t index);
    void enter_mark(std::int64_t time, const NamedContents& batch, std::size_t index);
    void exit_mark(std::int64_t time, const NamedContents& batch, std::size_t index,
                   const Result& result);
    model::Stamp stamp(std::int64_t time) const { return {origin_, time, thread_number_}; }

    model::RecordHandler& handler_;
    const model::Origin& origin_;
    std::uint64_t pid_;
    std::uint64_t tid_;
    std::uint64_t thread_number_;
    std::string thread_;
    std::string call_id_;
    std::string arguments_;
};

} // namespace babelcall::batch
