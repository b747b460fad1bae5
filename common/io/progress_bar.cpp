#include "io/progress_bar.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/descriptor.hpp"
#include "text/escape.hpp"

namespace babelcall::io {

/// Each plugin has its own copy of this library, and all share one terminal. The dynamic linker
/// makes an exported inline variable unique in the process.
struct [[gnu::visibility("default")]] TerminalState
{
    const ProgressBar* drawn = nullptr;
    bool taken = false;
};
[[gnu::visibility("default")]] inline TerminalState terminal_state;

namespace {

using namespace std::chrono_literals;

constexpr auto first_delay = 500ms;
constexpr auto redraw_period = 100ms;

bool terminal_is_free()
{
    const pid_t foreground = ::tcgetpgrp(STDERR_FILENO);
    return !terminal_state.taken && (foreground < 0 || foreground == ::getpgrp());
}

void show(std::string_view text)
{
    [[maybe_unused]] const bool shown = write_all(STDERR_FILENO, text);
}

} // namespace

bool may_reach_terminal(int descriptor)
{
    struct stat status {};
    return ::isatty(descriptor) != 0 || (::fstat(descriptor, &status) == 0 &&
                                         (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}

ProgressBar::ProgressBar(std::string label, std::uint64_t total)
    : label_{std::move(label)}, total_{total}, next_draw_{std::chrono::steady_clock::now() +
                                                          first_delay}
{
    const char* const type = std::getenv("TERM");
    enabled_ = ::isatty(STDERR_FILENO) != 0 && (!type || std::string_view{type} != "dumb");
}

ProgressBar::~ProgressBar()
{
    if (terminal_state.drawn == this) {
        erase();
    }
}

void ProgressBar::update(std::uint64_t done)
{
    if (!enabled_) {
        return;
    }
    const auto now = std::chrono::steady_clock::now();
    if (now < next_draw_) {
        return;
    }
    next_draw_ = now + redraw_period;
    if (terminal_is_free()) {
        draw(done);
    } else {
        erase();
    }
}

void ProgressBar::draw(std::uint64_t done) const
{
    constexpr std::size_t cells = 20;
    constexpr double megabyte = 1e6;
    std::string line = fmt::format("{:.0f} MB", static_cast<double>(done) / megabyte);
    if (total_ > 0) {
        const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total_));
        const auto filled = static_cast<std::size_t>(share * cells);
        line = fmt::format("[{:<{}}] {:3.0f}% of {:.0f} MB", std::string(filled, '#'), cells,
                           share * 100, static_cast<double>(total_) / megabyte);
    }
    winsize size{};
    const bool has_width = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    const std::size_t width = has_width ? size.ws_col : 80;
    // A line that wraps could not be erased.
    constexpr std::size_t margin = 6;
    if (line.size() + margin < width) {
        line += ' ' + text::excerpt(label_, width - line.size() - margin);
    }
    line.resize(std::min(line.size(), width - 1));
    show(fmt::format("\r{}\x1b[K\r", line));
    terminal_state.drawn = this;
}

void ProgressBar::erase()
{
    if (std::exchange(terminal_state.drawn, nullptr)) {
        show("\r\x1b[K");
    }
}

void ProgressBar::yield_to(int descriptor)
{
    if (may_reach_terminal(descriptor)) {
        terminal_state.taken = true;
        erase();
    }
}

} // namespace babelcall::io
