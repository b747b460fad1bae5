#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "formats/mojo/echion_tasks.hpp"
#include "formats/mojo/profile_parser.hpp"

namespace babelcall::mojo {

/// Adds task reports to the records of a profile that echion wrote. Others pass unchanged.
class EchionParser final : public ProfileParser {
public:
    /// `inner` reads `input`. `name` is for messages.
    EchionParser(std::unique_ptr<ProfileParser> inner, const io::Input& input, std::string name)
        : inner_{std::move(inner)}, input_{input}, name_{std::move(name)}
    {}

    io::ReadStatus advance() override;
    const Record& current() const override { return *current_; }
    std::int64_t elapsed_us() const override { return elapsed_us_; }
    int version() const override { return inner_->version(); }
    std::vector<std::string> warnings() const override { return inner_->warnings(); }

private:
    io::ReadStatus read_record();
    /// Returns whether the sample is held back.
    bool hold(const Sample& sample);
    void release_sample(bool ends_round);
    void note(const Metadata& metadata);

    std::unique_ptr<ProfileParser> inner_;
    const io::Input& input_;
    std::string name_;
    /// Whether the inner parser's current record has yet to be dealt with.
    bool has_unread_record_ = false;
    std::exception_ptr failure_;

    bool is_by_austin_ = false;
    bool shows_waiting_tasks_ = true;
    EchionTasks tasks_;
    TaskReports reports_;
    /// A task's end goes before the last sample of the first round without it, and only the next
    /// sample shows which that is.
    std::optional<Sample> held_;
    std::vector<const Frame*> held_frames_;

    std::vector<Record> released_;
    std::size_t next_released_ = 0;
    const Record* current_ = nullptr;
    std::int64_t elapsed_us_ = 0;
};

} // namespace babelcall::mojo
