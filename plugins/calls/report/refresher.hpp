#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "io/output.hpp"

namespace babelcall::plugin::report {

/// Says when the next report is due, and puts one of text in place of the last, or after it.
class Refresher {
public:
    /// Appends a report whose tables have at most `limit` rows.
    using Render = std::function<void(std::size_t limit, std::string& out)>;

    /// `period` is the parameter's text.
    Refresher(const std::string& period, io::Output& output);

    void note_record();
    bool is_due() const { return Clock::now() >= due_; }
    /// How long no record has come.
    std::uint64_t quiet_ns() const;

    void draw(std::size_t limit, const Render& render);
    /// Follows each report. The period starts here, so slow drawing never stops the reading.
    void restart();
    /// Makes room for the last report, which may be of any length.
    void end_drawing();

private:
    using Clock = std::chrono::steady_clock;

    void redraw(std::size_t limit, const Render& render);

    io::Output& output_;
    Clock::duration period_;
    Clock::time_point last_record_ = Clock::now();
    Clock::time_point due_;
    bool redraws_;
    bool has_drawn_ = false;
};

} // namespace babelcall::plugin::report
