#include "exec_watch.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace babelcall::record {
namespace {

/// What the kernel writes for a new name. The end of a thread begins alike, with its parent's pid
/// in between.
struct KernelRecord {
    perf_event_header header;
    std::array<pid_t, 2> ids;
    union {
        std::array<char, 16> name;
        pid_t ended_thread;
    };
};

} // namespace

ExecWatch::~ExecWatch()
{
    for (const Ring& ring : rings_) {
        ::munmap(ring.memory.data(), ring.memory.size());
    }
}

void ExecWatch::start()
{
    perf_event_attr wanted{};
    wanted.type = PERF_TYPE_SOFTWARE;
    wanted.size = sizeof wanted;
    wanted.config = PERF_COUNT_SW_DUMMY;
    wanted.inherit = wanted.comm = wanted.comm_exec = wanted.task = 1;
    wanted.exclude_kernel = wanted.exclude_hv = 1;
    // One page describes the ring. An event that children inherit needs a ring for each processor.
    const auto size = static_cast<std::size_t>((1 + 8) * ::sysconf(_SC_PAGESIZE));
    for (long processor = ::sysconf(_SC_NPROCESSORS_CONF); processor-- > 0;) {
        io::Descriptor event{static_cast<int>(
            ::syscall(SYS_perf_event_open, &wanted, 0, processor, -1, PERF_FLAG_FD_CLOEXEC))};
        void* const start =
            ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, event.get(), 0);
        if (start != MAP_FAILED) {
            rings_.push_back({std::move(event), {static_cast<std::byte*>(start), size}});
        }
    }
}

void ExecWatch::note_command(pid_t pid, const std::string& name)
{
    if (rings_.empty()) {
        ++balances_[{pid, name.substr(0, sizeof(KernelRecord::name) - 1)}];
    }
}

void ExecWatch::note_greeting(pid_t pid, const std::string& name)
{
    if (const auto key = std::pair{pid, name};
        (!rings_.empty() || balances_.contains(key)) && --balances_[key] == 0) {
        balances_.erase(key);
    }
}

void ExecWatch::read(const Ring& ring)
{
    auto& page = *reinterpret_cast<perf_event_mmap_page*>(ring.memory.data());
    const auto data = ring.memory.subspan(page.data_offset, page.data_size);
    const std::uint64_t head = __atomic_load_n(&page.data_head, __ATOMIC_ACQUIRE);
    for (std::uint64_t at = page.data_tail; at < head;) {
        std::array<std::byte, sizeof(KernelRecord)> bytes{};
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            bytes[i] = data[(at + i) % data.size()];
        }
        const auto record = std::bit_cast<KernelRecord>(bytes);
        const pid_t pid = record.ids[0];
        if (record.header.type == PERF_RECORD_COMM &&
            (record.header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
            const std::pair key{
                pid,
                std::string{record.name.data(), ::strnlen(record.name.data(), record.name.size())}};
            if (++balances_[key] == 0) {
                balances_.erase(key);
            }
        } else if (record.header.type == PERF_RECORD_EXIT && record.ended_thread == pid) {
            ended_.push_back(pid);
        }
        at += std::max<std::size_t>(record.header.size, sizeof record.header);
    }
    __atomic_store_n(&page.data_tail, head, __ATOMIC_RELEASE);
}

std::vector<std::string> ExecWatch::take_unrecorded(bool is_final)
{
    const std::vector<pid_t> ended = std::exchange(ended_, {});
    for (const Ring& ring : rings_) {
        read(ring);
    }
    std::vector<std::string> names;
    const auto take = [&](auto first, auto last) {
        for (auto each = first; each != last; ++each) {
            if (each->second > 0) {
                names.push_back(each->first.second);
            }
        }
        balances_.erase(first, last);
    };
    for (const pid_t pid : ended) {
        take(balances_.lower_bound({pid, ""}), balances_.lower_bound({pid + 1, ""}));
    }
    if (is_final) {
        take(balances_.begin(), balances_.end());
    }
    return names;
}

} // namespace babelcall::record
