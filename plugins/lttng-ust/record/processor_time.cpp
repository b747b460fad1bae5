#include "processor_time.hpp"

#include <algorithm>
#include <ctime>

#include "base/time.hpp"
#include "proc.hpp"

namespace babelcall::record {

void ProcessorTime::read(pid_t pid)
{
    std::map<pid_t, std::uint64_t> waits = proc::processor_waits(pid);
    clockid_t clock{};
    timespec used{};
    if (waits.empty() || ::clock_getcpuclockid(pid, &clock) != 0 ||
        ::clock_gettime(clock, &used) != 0) {
        return;
    }
    std::uint64_t wait_ns = totals_ ? totals_->wait_ns : 0;
    for (const auto& [thread, thread_wait_ns] : waits) {
        wait_ns += thread_wait_ns - std::min(thread_wait_ns, waits_[thread]);
    }
    waits_ = std::move(waits);
    totals_ = {static_cast<std::uint64_t>(used.tv_sec * base::ns_per_second + used.tv_nsec),
               wait_ns};
}

} // namespace babelcall::record
