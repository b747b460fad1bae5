#include "report/refresher.hpp"

#include <algorithm>
#include <cstdlib>

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "text/units.hpp"

namespace babelcall::plugin::report {
namespace {

constexpr std::string_view go_home = "\033[H";
constexpr std::string_view erase_line = "\033[K";
constexpr std::string_view erase_below = "\033[J";

std::chrono::nanoseconds parse_period(const std::string& period)
{
    const std::uint64_t ns = text::parse_duration("refresh", period);
    constexpr std::chrono::nanoseconds longest = std::chrono::hours{24};
    if (ns == 0 || ns > static_cast<std::uint64_t>(longest.count())) {
        throw base::Error{"Parameter `refresh` must be more than 0, and at most \"24h\""};
    }
    return std::chrono::nanoseconds{ns};
}

bool can_redraw(const io::Output& output)
{
    const char* const terminal = std::getenv("TERM");
    return output.terminal_width() && !(terminal && std::string_view{terminal} == "dumb");
}

std::size_t terminal_height()
{
    constexpr std::size_t usual_height = 24;
    winsize size{};
    return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 ? size.ws_row
                                                                             : usual_height;
}

} // namespace

Refresher::Refresher(const std::string& period, io::Output& output)
    : output_{output}, period_{parse_period(period)}, due_{Clock::now() + period_}, redraws_{
                                                                                        can_redraw(
                                                                                            output)}
{}

void Refresher::note_record()
{
    last_record_ = Clock::now();
}

std::uint64_t Refresher::quiet_ns() const
{
    return static_cast<std::uint64_t>(
        std::chrono::nanoseconds{Clock::now() - last_record_}.count());
}

void Refresher::draw(std::size_t limit, const Render& render)
{
    if (redraws_) {
        redraw(limit, render);
    } else {
        output_.write(has_drawn_ ? "\n" : "");
        render(limit, output_.buffer());
    }
    has_drawn_ = true;
}

// The cursor and the screen stay as they are, so a signal leaves nothing to restore.
void Refresher::redraw(std::size_t limit, const Render& render)
{
    // A line more would scroll.
    const std::size_t room = std::max<std::size_t>(terminal_height(), 2) - 1;
    std::string frame;
    const auto fits = [&](std::size_t rows) {
        frame.clear();
        render(rows, frame);
        return static_cast<std::size_t>(std::ranges::count(frame, '\n')) <= room;
    };
    std::size_t least = 1;
    for (std::size_t most = std::min(limit, room); least < most;) {
        const std::size_t middle = (least + most + 1) / 2;
        if (fits(middle)) {
            least = middle;
        } else {
            most = middle - 1;
        }
    }
    fits(least);

    std::string& out = output_.buffer();
    // Scrolling first saves what the terminal showed before.
    out.append(has_drawn_ ? 0 : room, '\n').append(go_home);
    std::string_view rest = frame;
    for (std::size_t line = 0; line < room && !rest.empty(); ++line) {
        const std::size_t length = rest.find('\n') + 1;
        out.append(erase_line).append(rest.substr(0, length));
        rest.remove_prefix(length);
    }
    out += erase_below;
}

void Refresher::restart()
{
    output_.flush();
    due_ = Clock::now() + period_;
}

void Refresher::end_drawing()
{
    if (has_drawn_ && redraws_) {
        output_.buffer().append(go_home).append(erase_below);
    } else if (has_drawn_) {
        output_.write("\n");
    }
}

} // namespace babelcall::plugin::report
