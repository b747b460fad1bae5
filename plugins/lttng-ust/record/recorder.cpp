#include "recorder.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <thread>

#include <fmt/format.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/time.hpp"
#include "clock.hpp"
#include "messages.hpp"
#include "proc.hpp"
#include "text/clean.hpp"

namespace babelcall::record {
namespace {

using base::ns_per_ms;

/// The shared memory holds what a busy thread writes in three of these.
constexpr int longest_wait_ms = 16;
/// With more words than this in a round, the next follows at once.
constexpr std::size_t busy_words = 1 << 17;
constexpr std::int64_t progress_period_ns = 100 * ns_per_ms;
constexpr std::int64_t idle_progress_period_ns = 500 * ns_per_ms;
/// A reader holds the batches between two marks of progress.
constexpr std::size_t most_bytes_without_progress = 2 << 20;
/// How long other processes get to start a traced program, once the command has ended.
constexpr std::int64_t grace_ns = 2000 * ns_per_ms;
/// Children often end just after their parent, and are not worth a message.
constexpr std::int64_t silent_wait_ns = 200 * ns_per_ms;

std::uint64_t random_id()
{
    std::random_device random;
    return std::uint64_t{random()} << 32 | random();
}

std::string listed(std::vector<std::string> names)
{
    constexpr std::size_t most = 4;
    if (names.size() > most) {
        names[most - 1] = fmt::format("{} more", names.size() - most + 1);
        names.resize(most);
    }
    return fmt::to_string(fmt::join(names, ", "));
}

std::string describe(const std::vector<pid_t>& pids)
{
    std::vector<std::string> names(pids.size());
    std::ranges::transform(pids, names.begin(), [](pid_t pid) {
        return fmt::format("{} (pid {})", proc::name_of(pid), pid);
    });
    return listed(std::move(names));
}

} // namespace

Recorder::Recorder(Output& output, Options& options, const std::filesystem::path& socket,
                   const Inheritance& inheritance)
    : output_{output}, limits_{options.limits}, inheritance_{inheritance}, events_{::epoll_create1(
                                                                               EPOLL_CLOEXEC)},
      signals_{::signalfd(-1, &inheritance.blocked_signals(), SFD_NONBLOCK | SFD_CLOEXEC)},
      listener_{std::in_place, socket, events_.get()}, reads_cycles_{cycles_are_reliable()},
      moment_{read_moment(reads_cycles_)}, journal_{output, random_id(), moment_.time},
      symbol_files_{journal_,
                    [this] {
                        for (Program& program : programs_) {
                            program.reader.show_progress();
                        }
                    }},
      processes_{journal_, events_.get()}, progress_marked_at_{moment_.time}
{
    if (!events_ || !signals_) {
        base::throw_system_error("wait for", "signals");
    }
    watch(events_.get(), signals_.get());
    for (const auto& [name, value] : options.stated) {
        journal_.add({.kind = batch::NoteKind::Option,
                      .text = name,
                      .file = text::clean(value.substr(0, 1024))});
    }
}

std::string Recorder::invitation(unsigned flags) const
{
    return listener_ ? listener_->invitation(flags | (reads_cycles_ ? RECORDER_READS_CYCLES : 0))
                     : "";
}

void Recorder::start(const std::vector<std::string>& command, const Environment& environment,
                     std::vector<pid_t> helpers)
{
    helpers_ = std::move(helpers);
    // A daemon then stays below the recorder, which can find it and learn its status.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    execs_.start();
    command_ = spawn(command, environment, [this] { inheritance_.restore(); });
    inheritance_.give_up_descriptors();
    execs_.note_command(command_, std::filesystem::path{command[0]}.filename());
    processes_.add_command(command_, moment_.time,
                           text::clean(fmt::to_string(fmt::join(command, " "))));
}

void Recorder::wait(int milliseconds)
{
    std::array<epoll_event, 256> ready{};
    const int count = ::epoll_wait(events_.get(), ready.data(), ready.size(), milliseconds);
    for (const epoll_event& event : std::span{ready}.first(std::max(count, 0))) {
        if (const auto pid = static_cast<pid_t>(event.data.u64); pid != 0) {
            processes_.note_end(pid, std::nullopt);
        }
    }
    if (count > 0) {
        take_signals();
    }
    may_have_deserters_ |= processes_.note_ends_found() || count > 0;
}

void Recorder::take_signals()
{
    for (signalfd_siginfo signal{}; ::read(signals_.get(), &signal, sizeof signal) > 0;) {
        const auto number = static_cast<int>(signal.ssi_signo);
        const bool asks_to_end =
            number == SIGINT || number == SIGQUIT || number == SIGTERM || number == SIGHUP;
        // A terminal has sent its Ctrl-C to the command too.
        const bool is_typed =
            signal.ssi_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
        if (number == SIGUSR1 && limits_.has_switch) {
            ++switches_;
        } else if (number == SIGUSR2 && output_.take_request()) {
            continue;
        } else if (command_ended_at_) {
            is_told_to_stop_ |= asks_to_end;
        } else if (number != SIGCHLD && number != SIGPIPE && number != SIGXFSZ) {
            was_terminated_ |= number == SIGTERM;
            if (!is_typed) {
                ::kill(command_, number);
            }
        }
    }
    reap();
}

void Recorder::reap()
{
    for (siginfo_t child{};
         ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 && child.si_pid > 0;
         child = {}) {
        // Its times can be read only until it is reaped.
        const pid_t pid = child.si_pid;
        processes_.note_end(pid, std::nullopt);
        int status = 0;
        ::waitpid(pid, &status, __WALL);
        processes_.note_end(pid, status);
        if (pid == command_ && !command_ended_at_) {
            command_status_ = status;
            command_ended_at_ = read_monotonic_clock();
        }
    }
}

void Recorder::admit(Greeting& greeting, const Round& round)
{
    try {
        Program& program =
            programs_.emplace_back(greeting, journal_, limits_, symbol_files_, processes_);
        give_hints(program);
        program.start_time = program.reader.start_time(round, read_clock_offset());
        processes_.add_program(program, std::move(greeting.pidfd));
        execs_.note_greeting(greeting.pid, program.reader.name());
    } catch (const base::Error& error) {
        journal_.add_unrecorded(round.end.time, error.what());
    }
}

void Recorder::give_hints(Program& program)
{
    if (limits_.gives_hints()) {
        // A call that the program takes back must surely be too short.
        constexpr double margin = 0.95;
        program.reader.give_hints(margin *
                                      static_cast<double>(moment_.cycles - first_moment_.cycles) /
                                      static_cast<double>(moment_.time - first_moment_.time + 1),
                                  switches_);
    }
}

void Recorder::apply_switch()
{
    limits_.switches = switches_;
    say("recording is {}", limits_.is_paused() ? "off" : "on");
    for (Program& program : programs_) {
        program.reader.log_open_calls(moment_.time);
    }
}

void Recorder::note_unrecorded(bool is_final)
{
    for (const std::string& name : execs_.take_unrecorded(is_final)) {
        journal_.add_unrecorded(
            moment_.time,
            fmt::format("the program `{}`: it is static, setuid, sandboxed or not built for glibc, "
                        "or its environment was cleared",
                        text::clean(name)));
    }
}

// Whatever is known to have ended before a round ends has all its records in that round.
std::size_t Recorder::read_round()
{
    if (std::exchange(may_have_deserters_, false)) {
        for (Program& program : programs_) {
            program.is_deserted = program.memory.is_deserted();
        }
    }
    note_unrecorded(false);
    const bool is_switching = switches_ != limits_.switches;
    for (auto program = programs_.begin(); is_switching && program != programs_.end(); ++program) {
        give_hints(*program);
    }
    const Round round{moment_, read_moment(reads_cycles_)};
    moment_ = round.end;
    for (Greeting& greeting : listener_ ? listener_->take_greetings() : std::vector<Greeting>{}) {
        admit(greeting, round);
        may_have_deserters_ = true;
    }
    if (limits_.gives_hints()) {
        std::this_thread::sleep_for(std::chrono::nanoseconds{reading_delay_ns});
    }
    const std::int64_t clock_offset = read_clock_offset();
    std::size_t words = 0;
    for (Program& program : programs_) {
        words += program.reader.read(round, clock_offset);
    }
    if (is_switching) {
        apply_switch();
    }
    processes_.settle(round.end.time);
    programs_.remove_if([&](const Program& program) {
        if (program.is_deserted) {
            processes_.remove_program(program, round.end.time);
        }
        return program.is_deserted;
    });
    return words;
}

void Recorder::mark_progress(bool awaits_marks)
{
    std::int64_t sent_until = moment_.time;
    for (Program& program : programs_) {
        sent_until = std::min(sent_until, program.reader.send_before(moment_.time, awaits_marks));
    }
    if (!journal_.is_idle() || sent_until - journal_.progress() >= idle_progress_period_ns) {
        journal_.mark_progress(sent_until);
    }
    progress_marked_at_ = moment_.time;
    processes_.read_processor_times();
    may_have_deserters_ = true;
}

bool Recorder::is_over()
{
    if (!command_ended_at_ || is_told_to_stop_) {
        return is_told_to_stop_;
    }
    const bool has_traced = std::ranges::any_of(
        programs_, [](const Program& program) { return program.reader.is_traced(); });
    if (has_traced && !was_terminated_) {
        traced_until_ = moment_.time;
    }
    const bool says_why = !has_said_why_it_waits_ && has_traced && !was_terminated_ &&
                          moment_.time - *command_ended_at_ > silent_wait_ns;
    if (says_why) {
        const auto traced = processes_.describe_traced();
        say("the command has ended; waiting for {}. Ctrl-C ends the recording, and leaves them "
            "running",
            traced.empty() ? describe(proc::descendants(helpers_)) : listed(traced));
        has_said_why_it_waits_ = true;
    }
    return moment_.time - traced_until_.value_or(*command_ended_at_) > grace_ns ||
           (!has_traced && proc::descendants(helpers_).empty());
}

void Recorder::close_programs()
{
    listener_.reset();
    for (Program& program : programs_) {
        program.reader.close();
    }
}

void Recorder::finish()
{
    // The first round takes the last greetings, and the second sees those programs end.
    for (int i = 0; i < 2; ++i) {
        wait(0);
        read_round();
    }
    close_programs();
    for (Program& program : programs_) {
        program.reader.send_before(INT64_MAX);
    }
    note_unrecorded(true);
    if (const auto running = proc::descendants(helpers_); !running.empty()) {
        journal_.add_unrecorded(moment_.time,
                                text::clean("what still ran at the end: " + describe(running)));
    }
    journal_.mark_progress(moment_.time, batch::NoteKind::End);
    output_.take_all(moment_.time, true);
}

int Recorder::run(const std::function<void()>& check_helpers)
{
    try {
        for (int wait_ms = 1; !is_over();) {
            wait(wait_ms);
            const std::size_t words = read_round();
            wait_ms = words > busy_words ? 0
                      : words > 0        ? 1
                                         : std::clamp(2 * wait_ms, 1, longest_wait_ms);
            if (moment_.time - progress_marked_at_ >= progress_period_ns ||
                journal_.bytes_since_progress() > most_bytes_without_progress) {
                mark_progress();
                check_helpers();
            }
            if (output_.wants_all()) {
                mark_progress(false);
                output_.take_all(moment_.time, false);
            }
        }
        finish();
    } catch (const std::exception& error) {
        failure_ = error.what();
        say("{}. The recording stops here, and the command runs on", failure_);
        close_programs();
    }
    for (const Program& program : programs_) {
        program.memory.discard_chunks();
    }
    while (!command_status_) {
        wait(progress_period_ns / ns_per_ms);
        check_helpers();
    }
    return *command_status_;
}

} // namespace babelcall::record
