#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include <sys/types.h>

namespace babelcall::record {

/// How long a process has run, and waited for a processor. Linux forgets a thread's wait when the
/// thread ends, and all figures when the process is reaped, so they are read again and again.
class ProcessorTime {
public:
    struct Totals {
        std::uint64_t cpu_ns;
        std::uint64_t wait_ns;
    };

    /// Keeps the earlier figures if the process has gone.
    void read(pid_t pid);
    const std::optional<Totals>& totals() const { return totals_; }

private:
    std::optional<Totals> totals_;
    /// By thread, at the latest reading.
    std::map<pid_t, std::uint64_t> waits_;
};

} // namespace babelcall::record
