#include "io/read_ahead.hpp"

#include <atomic>
#include <csignal>

#include <sched.h>

namespace babelcall::io {
namespace {

std::atomic<int> worker_count = 0;

} // namespace

bool has_spare_processor()
{
    cpu_set_t allowed;
    return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
           CPU_COUNT(&allowed) > worker_count + 1;
}

WorkerScope::WorkerScope()
{
    ++worker_count;
}

void block_all_signals()
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

WorkerScope::~WorkerScope()
{
    --worker_count;
}

} // namespace babelcall::io
