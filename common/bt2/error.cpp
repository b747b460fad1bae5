#include "bt2/error.hpp"

#include <utility>

#include "io/progress_bar.hpp"
#include "text/escape.hpp"

namespace babelcall::bt2 {

struct LibraryError::Causes {
    const bt_error* error = bt_current_thread_take_error();

    ~Causes()
    {
        if (error) {
            bt_error_release(error);
        }
    }
};

LibraryError::LibraryError(const char* message)
    : message_{message}, causes_{std::make_shared<Causes>()}
{}

void LibraryError::give_back() const
{
    if (causes_->error) {
        bt_current_thread_move_error(std::exchange(causes_->error, nullptr));
    }
}

namespace {

template <typename Actor, typename AppendCause>
int report(Actor* actor, AppendCause append_cause) noexcept
{
    io::ProgressBar::erase();
    const auto fail = [&](const char* message, int code) {
        try {
            append_cause(actor, "babelcall", 0, "%s", text::printable(message).c_str());
        } catch (const std::bad_alloc&) {
            return status::memory_error;
        }
        return code;
    };
    try {
        throw;
    } catch (const LibraryError& error) {
        error.give_back();
        return fail(error.what(), status::error);
    } catch (const std::bad_alloc&) {
        return fail("Out of memory", status::memory_error);
    } catch (const std::exception& error) {
        return fail(error.what(), status::error);
    } catch (...) {
        return fail("Unknown failure", status::error);
    }
}

} // namespace

int report_exception(bt_self_component* actor) noexcept
{
    return report(actor, bt_current_thread_error_append_cause_from_component);
}

int report_exception(bt_self_component_class* actor) noexcept
{
    return report(actor, bt_current_thread_error_append_cause_from_component_class);
}

int report_exception(bt_self_message_iterator* actor) noexcept
{
    return report(actor, bt_current_thread_error_append_cause_from_message_iterator);
}

} // namespace babelcall::bt2
