#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <sys/types.h>

// What /proc says of other processes. All answers are empty for one that has gone, and if /proc
// is that of another pid namespace.
namespace babelcall::record::proc {

/// Whether the processes below the recorder can be listed.
bool lists_children();

/// The numbers after a label in its `status`.
std::vector<long> status_numbers(pid_t pid, std::string_view label);
std::string name_of(pid_t pid);
/// False once it has begun to exit.
bool runs_program(pid_t pid);
/// Until its parent has waited for it.
std::optional<int> wait_status_of_zombie(pid_t pid);
/// By thread: how many nanoseconds it has been ready to run, with no processor free.
std::map<pid_t, std::uint64_t> processor_waits(pid_t pid);
/// The recorder's, less zombies, and less the given children and their own.
std::vector<pid_t> descendants(std::span<const pid_t> excluded = {});

} // namespace babelcall::record::proc
