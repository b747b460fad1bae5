#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

struct Entry {
    std::string call_id;
    std::string thread;
    std::string function;
    std::string args;
    std::string kwargs;
    int cpu;
};

struct Exit {
    std::string call_id;
    std::string thread;
    std::string function;
    std::string value;
    bool raised;
    std::uint64_t duration_ns;
};

/// Attaches probes to the library's tracepoints, as a recording does, and keeps what they receive.
/// The probes spoil errno, as LTTng's may.
class Capture : public testing::Test {
protected:
    Capture();
    ~Capture() override;

    void listen_to_entries(bool wanted);
    void listen_to_exits(bool wanted);
    void listen(bool wanted);

    std::vector<Entry> entries;
    std::vector<Exit> exits;
    /// When false, events are only counted, which allocates nothing.
    bool keep_events = true;
    int event_count = 0;

private:
    static void on_entry(void* self, const char* call_id, const char* thread, const char* function,
                         const char* args, const char* kwargs, std::int32_t cpu);
    static void on_exit(void* self, const char* call_id, const char* thread, const char* function,
                        const char* value, std::uint8_t outcome, std::uint64_t duration_ns);

    std::mutex mutex_;
    bool listening_to_entries_ = false;
    bool listening_to_exits_ = false;
};

inline std::string repeated(const std::string& text, int count)
{
    std::string result;
    for (int i = 0; i < count; ++i) {
        result += text;
    }
    return result;
}
