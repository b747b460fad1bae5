#include "private_daemon.hpp"

#include <array>
#include <bit>
#include <fstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/time.hpp"
#include "clock.hpp"
#include "io/descriptor.hpp"

namespace babelcall::record {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t patience_ns = 60 * base::ns_per_second;
constexpr std::int64_t patience_at_end_ns = 5 * base::ns_per_second;
constexpr uid_t nobody = 65534;

bool become_nobody_with_roots_files()
{
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    constexpr std::uint32_t capability = 1U << CAP_DAC_OVERRIDE;
    std::array<__user_cap_data_struct, 2> sets{{{capability, capability, capability}}};
    return ::prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) == 0 &&
           ::setgroups(0, nullptr) == 0 && ::setgid(nobody) == 0 && ::setuid(nobody) == 0 &&
           ::syscall(SYS_capset, &header, sets.data()) == 0 &&
           ::prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_OVERRIDE, 0, 0) == 0;
}

/// Root's daemon always serves the whole system. Under another id, it keeps to its home.
void stop_being_root()
{
    if (::geteuid() != 0 || become_nobody_with_roots_files()) {
        return;
    }
    // Where root has no other id to take, it can still go by one in a namespace of its own.
    const std::string group_map = fmt::format("{} {} 1", nobody, ::getegid());
    if (::unshare(CLONE_NEWUSER) != 0 ||
        !(std::ofstream{"/proc/self/uid_map"} << nobody << " 0 1" << std::flush)) {
        std::perror("root cannot take another user id, which a private daemon needs");
        ::_exit(EXIT_FAILURE);
    }
    std::ofstream{"/proc/self/setgroups"} << "deny";
    std::ofstream{"/proc/self/gid_map"} << group_map;
}

/// Each processor gets eight sub-buffers and a spare. They shrink to keep the total within 512 MiB
/// and half of the free shared memory.
std::uint64_t subbuffer_size()
{
    struct statvfs space {};
    ::statvfs("/dev/shm", &space);
    const auto budget = std::min<std::uint64_t>(space.f_bavail * space.f_frsize / 2, 512 << 20);
    const auto count = static_cast<std::uint64_t>(9 * ::sysconf(_SC_NPROCESSORS_CONF));
    return std::clamp<std::uint64_t>(std::bit_floor(budget / count), 64 << 10, 1 << 20);
}

} // namespace

PrivateDaemon::PrivateDaemon(const fs::path& home, const Inheritance& inheritance)
    : home_{home}, inheritance_{inheritance}
{
    for (const char* const program : {"lttng", "lttng-sessiond"}) {
        if (!find_program(program)) {
            throw base::Error{"--event needs {}; install lttng-tools", program};
        }
    }
    if (::mkdir(home.c_str(), S_IRWXU) != 0 || ::mkdir((home / "none").c_str(), S_IRWXU) != 0) {
        base::throw_system_error("create", home.native());
    }
    invite(environment_);
    // These are meant for the command. LTTng 2.16 refuses to start with the second.
    environment_.unset("LD_PRELOAD");
    environment_.unset("LTTNG_UST_ALLOW_BLOCKING");
    environment_.unset("LTTNG_RUNDIR");
    // From 2.15 the default is CTF 2, which Babeltrace 2.0 cannot open.
    environment_.set("LTTNG_SESSIOND_DEFAULT_TRACE_FORMAT", "ctf-1.8");
    pid_ = start({"lttng-sessiond", "--no-kernel", "--load=" + (home / "none").native()},
                 home / "log");
    const std::int64_t deadline = read_monotonic_clock() + patience_ns;
    for (int status = 0; !try_lttng({"list"}); ::usleep(10'000)) {
        if (::waitpid(pid_, &status, WNOHANG) == pid_) {
            throw base::Error{"lttng-sessiond ended with status {}: {}", exit_status_of(status),
                              reasons()};
        }
        if (read_monotonic_clock() > deadline) {
            stop();
            throw base::Error{"lttng-sessiond does not answer: {}", reasons()};
        }
    }
}

void PrivateDaemon::invite(Environment& environment) const
{
    // From 2.14 these lead to another daemon.
    environment.unset("LTTNG_UST_APP_PATH");
    environment.unset("LTTNG_UST_CTL_PATH");
    environment.set("LTTNG_HOME", home_.native());
    environment.set("LTTNG_UST_ALLOW_BLOCKING", "1");
    environment.set("LTTNG_UST_REGISTER_TIMEOUT", "30000");
}

pid_t PrivateDaemon::start(std::vector<std::string> words, const fs::path& log) const
{
    // Members of LTTng's group would be sent to root's daemon, so this names a group that has none.
    words.emplace(words.begin() + 1, "--group=babelcall-no-such-group");
    const io::Descriptor null{::open("/dev/null", O_RDWR | O_CLOEXEC)};
    const io::Descriptor errors{
        ::open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR)};
    return spawn(words, environment_, [&] {
        inheritance_.restore();
        // Ctrl-C must not reach it.
        ::setsid();
        ::dup2(null.get(), STDIN_FILENO);
        ::dup2(null.get(), STDOUT_FILENO);
        ::dup2(errors.get(), STDERR_FILENO);
        ::close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
        stop_being_root();
        ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    });
}

bool PrivateDaemon::try_lttng(std::vector<std::string> arguments) const
{
    arguments.insert(arguments.begin(), {"lttng", "--no-sessiond"});
    return await_child(start(std::move(arguments), home_ / "errors"), patience_ns) == 0;
}

void PrivateDaemon::lttng(const std::vector<std::string>& arguments) const
{
    if (!try_lttng(arguments)) {
        throw base::Error{"lttng {} failed: {}", arguments[0], reasons()};
    }
}

std::string PrivateDaemon::reasons() const
{
    constexpr int lines_of_each = 3;
    std::vector<std::string> lines;
    for (const char* const name : {"log", "errors"}) {
        std::ifstream file{home_ / name};
        std::string line;
        for (int i = 0; i < lines_of_each && std::getline(file, line); ++i) {
            lines.push_back(line);
        }
    }
    return lines.empty() ? "it did not answer in time" : fmt::to_string(fmt::join(lines, "; "));
}

void PrivateDaemon::record(const std::string& session, const fs::path& output,
                           const std::vector<std::string>& patterns)
{
    lttng({"create", session, "--output=" + output.native()});
    // Otherwise the metadata is written last, when the disk may be full. 2.16 has no such channel.
    try_lttng({"enable-channel", "--userspace", "--switch-timer=100000", "metadata"});
    // A thread that finds the buffers full waits. The limit frees it if LTTng has failed.
    lttng({"enable-channel", "--userspace", "--num-subbuf=8",
           fmt::format("--subbuf-size={}", subbuffer_size()), "--switch-timer=500000",
           "--blocking-timeout=1000000", "events"});
    lttng({"add-context", "--userspace", "--channel=events", "--type=vpid", "--type=vtid",
           "--type=procname"});
    lttng({"enable-event", "--userspace", "--channel=events", "--",
           fmt::to_string(fmt::join(patterns, ","))});
    lttng({"start"});
}

bool PrivateDaemon::has_failed_to_write() const
{
    std::ifstream log{home_ / "log"};
    for (std::string line; std::getline(log, line);) {
        if (line.find("Error consuming subbuffer") != std::string::npos) {
            return true;
        }
    }
    return false;
}

void PrivateDaemon::stop_if_writing_fails()
{
    if (!has_stopped_writing_ && has_failed_to_write()) {
        has_stopped_writing_ = true;
        // The recorder must go on reading, and reaps this child in passing.
        start({"lttng", "--no-sessiond", "stop", "--no-wait"}, home_ / "stop");
    }
}

std::string PrivateDaemon::finish()
{
    const bool has_failed =
        has_failed_to_write() || !try_lttng({"destroy"}) || has_failed_to_write();
    std::string trouble = has_failed ? "LTTng failed: " + reasons() : "";
    // It warns of the events that it discarded.
    std::ifstream warnings{home_ / "errors"};
    for (std::string line; trouble.empty() && std::getline(warnings, line);) {
        trouble = line.find(" discarded") != std::string::npos ? "LTTng says: " + line : "";
    }
    stop();
    return trouble;
}

void PrivateDaemon::stop()
{
    // The recorder may have reaped a daemon that died, whose pid is then anyone's.
    const pid_t daemon = std::exchange(pid_, -1);
    if (daemon < 0 || ::waitpid(daemon, nullptr, WNOHANG) != 0) {
        return;
    }
    ::kill(daemon, SIGTERM);
    // It does not end while any process holds its buffers. Its own children share its group.
    if (!await_child(daemon, patience_at_end_ns)) {
        ::kill(-daemon, SIGKILL);
    }
}

} // namespace babelcall::record
