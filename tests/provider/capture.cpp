#include "capture.hpp"

#include <lttng/tracepoint.h>

#include <cerrno>
#include <utility>

namespace {

// LTTng-UST refuses a probe whose signature is spelled otherwise than the tracepoint's.
constexpr const char* entry_signature =
    "const char*, call_id, const char*, thread, const char*, function, const char*, args, "
    "const char*, kwargs, int32_t, cpu";
constexpr const char* exit_signature =
    "const char*, call_id, const char*, thread, const char*, function, const char*, value, "
    "uint8_t, outcome, uint64_t, duration_ns";

template <typename Probe>
void attach(bool wanted, const char* event, Probe* probe, void* data, const char* signature)
{
    const auto untyped = reinterpret_cast<void (*)()>(probe);
    if (wanted) {
        ASSERT_EQ(
            lttng_ust_tracepoint_provider_register("ouroboros", event, untyped, data, signature),
            0);
    } else {
        ASSERT_EQ(lttng_ust_tracepoint_provider_unregister("ouroboros", event, untyped, data), 0);
    }
}

} // namespace

Capture::Capture()
{
    listen(true);
}

Capture::~Capture()
{
    listen(false);
}

void Capture::listen_to_entries(bool wanted)
{
    if (std::exchange(listening_to_entries_, wanted) != wanted) {
        attach(wanted, "call_entry", on_entry, this, entry_signature);
    }
}

void Capture::listen_to_exits(bool wanted)
{
    if (std::exchange(listening_to_exits_, wanted) != wanted) {
        attach(wanted, "call_exit", on_exit, this, exit_signature);
    }
}

void Capture::listen(bool wanted)
{
    listen_to_entries(wanted);
    listen_to_exits(wanted);
}

void Capture::on_entry(void* self, const char* call_id, const char* thread, const char* function,
                       const char* args, const char* kwargs, std::int32_t cpu)
{
    auto& capture = *static_cast<Capture*>(self);
    const std::lock_guard lock{capture.mutex_};
    ++capture.event_count;
    if (capture.keep_events) {
        capture.entries.push_back({call_id, thread, function, args, kwargs, cpu});
    }
    errno = EAGAIN;
}

void Capture::on_exit(void* self, const char* call_id, const char* thread, const char* function,
                      const char* value, std::uint8_t outcome, std::uint64_t duration_ns)
{
    auto& capture = *static_cast<Capture*>(self);
    const std::lock_guard lock{capture.mutex_};
    ++capture.event_count;
    if (capture.keep_events) {
        capture.exits.push_back({call_id, thread, function, value, outcome == 1, duration_ns});
    }
    errno = EAGAIN;
}
