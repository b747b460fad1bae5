// babelcall-record runs a command and records its calls. See its manual page.
#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "base/error.hpp"
#include "compiler_flags.hpp"
#include "directory_output.hpp"
#include "event_files.hpp"
#include "flight_output.hpp"
#include "formats/recording/layout.hpp"
#include "lttng_output.hpp"
#include "messages.hpp"
#include "private_daemon.hpp"
#include "recorder.hpp"
#include "scratch_directory.hpp"
#include "symbols/module.hpp"
#include "text/units.hpp"

namespace babelcall::record {
namespace {

namespace fs = std::filesystem;

constexpr int failure_status = 125;

fs::path own_library(const char* name)
{
    const fs::path path = fs::read_symlink("/proc/self/exe").parent_path() / BABELCALL_LIBRARIES;
    return (path / name).lexically_normal();
}

/// The user's own come first, so that they keep whatever they replace.
std::string list_preloads(const Options& options, const Environment& environment,
                          const fs::path& scratch)
{
    fs::path ours =
        own_library(options.waits ? "libbabelcall-preload-waits.so" : "libbabelcall-preload.so");
    if (::access(ours.c_str(), R_OK) != 0) {
        base::throw_system_error("read", ours.native());
    }
    // LD_PRELOAD cannot hold such a path.
    if (ours.native().find_first_of(" :$") != std::string::npos) {
        fs::create_symlink(ours, scratch / ours.filename());
        ours = scratch / ours.filename();
    }
    std::vector<std::string> preloads{environment.get("LD_PRELOAD").value_or(""), ours};
    for (const std::string library : {"pthread", "libc"}) {
        if (std::ranges::any_of(options.events, [&](const std::string& pattern) {
                return pattern.starts_with("lttng_ust_" + library);
            })) {
            preloads.push_back("liblttng-ust-" + library + "-wrapper.so.1");
        }
    }
    // Without it, a daemon closes LTTng's descriptors.
    preloads.emplace_back(options.events.empty() ? "" : "liblttng-ust-fd.so.1");
    std::erase(preloads, "");
    return fmt::to_string(fmt::join(preloads, ":"));
}

void prepare_environment(Environment& environment, const Options& options, const Recorder& recorder,
                         const fs::path& scratch)
{
    environment.set("LD_PRELOAD", list_preloads(options, environment, scratch));
    environment.set(RECORDER_VARIABLE,
                    recorder.invitation((options.functions ? RECORDER_WANTS_FUNCTIONS : 0) |
                                        (options.events.empty() ? 0 : RECORDER_WANTS_EVENTS) |
                                        (options.python ? RECORDER_WANTS_PYTHON : 0) |
                                        (options.limits.keeps_values ? RECORDER_WANTS_VALUES : 0) |
                                        (options.limits.gives_hints() ? RECORDER_GIVES_HINTS : 0)));
    // AddressSanitizer refuses to start after another library, though ours leaves it working.
    const auto settings = environment.get("ASAN_OPTIONS");
    environment.set("ASAN_OPTIONS", (settings ? *settings + ":" : "") + "verify_asan_link_order=0");
}

std::string explain_nothing(const Options& options, const std::string& program)
{
    const auto file = symbols::Module::open(program);
    if (options.limits.switches == 1) {
        return "the recording was never switched on";
    }
    if (options.limits.gives_hints() || !options.limits.rules.empty()) {
        return "no call was made, or none met the limits";
    }
    if (options.python) {
        return "no code ran in CPython 3.9 to 3.14";
    }
    if (options.functions) {
        return "no function was called in code built with -finstrument-functions, or with the "
               "flags of --print-flags";
    }
    if (file && file->has_symbol("babelcall_fentry")) {
        return options.command[0] + " is built with -mfentry; add --functions";
    }
    if (file && (file->has_symbol("Py_BytesMain") || file->has_symbol("Py_Initialize"))) {
        return options.command[0] + " runs Python; add --python";
    }
    if (file && file->has_symbol("__cyg_profile_func_enter")) {
        return options.command[0] + " is built with -finstrument-functions; add --functions";
    }
    if (!options.events.empty()) {
        return fmt::format("no marked function was called, and no event matched {}",
                           fmt::join(options.events, ","));
    }
    return file && file->has_symbol("babelcall_event_switches")
               ? "no marked function was called"
               : "no marked function was called; link with libbabelcall-ust and mark some, or "
                 "build with -finstrument-functions and add --functions";
}

/// Returns whether any call is known to be lost.
bool say_what_is_missing(const Recorder& recorder, const Limits& limits)
{
    for (const Limits::Rule& rule : limits.rules) {
        if (!rule.has_matched) {
            say("warning: {} matched nothing that was called", rule.option);
        }
    }
    constexpr std::size_t most_lines = 8;
    const Journal& journal = recorder.journal();
    std::size_t count = 0;
    for (const std::string& what : journal.unrecorded()) {
        if (++count <= most_lines) {
            say("not recorded: {}", what);
        }
    }
    if (count > most_lines) {
        say("not recorded: {} more, which the report lists", count - most_lines);
    }
    if (journal.lost_records() > 0) {
        say("not recorded: {} entries and exits, for which the shared memory had no room",
            text::human_count(journal.lost_records()));
    }
    return journal.lost_records() > 0 || !recorder.failure().empty();
}

int final_status(int wait_status, bool has_lost_calls)
{
    const int status = exit_status_of(wait_status);
    return status == 0 && has_lost_calls ? failure_status : status;
}

int record_to_lttng(Options& options, const std::string& program, Environment environment,
                    const Inheritance& inheritance, const ScratchDirectory& scratch)
{
    LttngOutput output{own_library("libbabelcall-lttng.so")};
    if (!output.is_wanted()) {
        say("no LTTng session records babelcall:* yet, so calls are dropped until one does");
    }
    Recorder recorder{output, options, scratch.path() / "socket", inheritance};
    prepare_environment(environment, options, recorder, scratch.path());
    recorder.start(options.command, environment, {scratch.remover()});
    const int status = recorder.run([] {});

    const bool has_lost_calls = say_what_is_missing(recorder, options.limits);
    if (output.unwanted_records() > 0) {
        say("not recorded: {} entries and exits, which came while no session wanted them",
            text::human_count(output.unwanted_records()));
    } else if (output.sent_records() == 0) {
        say("nothing was recorded: {}", explain_nothing(options, program));
    }
    return final_status(status, has_lost_calls ||
                                    (output.unwanted_records() > 0 && output.sent_records() == 0));
}

int record_to_directory(Options& options, const std::string& program, Environment environment,
                        const Inheritance& inheritance, const ScratchDirectory& scratch)
{
    DirectoryOutput output{options, inheritance.file_mask()};
    std::optional<PrivateDaemon> daemon;
    if (!options.events.empty()) {
        daemon.emplace(scratch.path() / "lttng", inheritance);
        daemon->record(std::string{recording::session_prefix} + output.id(), output.path(),
                       options.events);
        daemon->invite(environment);
    }
    std::optional<FlightOutput> flight;
    if (options.last_bytes > 0) {
        flight.emplace(options, output.path());
        options.limits.on_slow_call = [&](std::string_view name, std::int64_t duration_ns) {
            flight->trigger(
                fmt::format("{} took {}", text::excerpt(name),
                            text::human_duration(static_cast<std::uint64_t>(duration_ns))));
        };
    }
    Recorder recorder{flight ? static_cast<Output&>(*flight) : output, options,
                      scratch.path() / "socket", inheritance};
    prepare_environment(environment, options, recorder, scratch.path());
    recorder.start(options.command, environment, {scratch.remover(), daemon ? daemon->pid() : -1});
    const int status = recorder.run([&] {
        if (daemon) {
            daemon->stop_if_writing_fails();
        }
    });

    const std::string trouble = daemon ? daemon->finish() : "";
    const bool has_events = daemon && tidy_event_files(output.path());
    const bool has_lost_calls = say_what_is_missing(recorder, options.limits);
    if (!trouble.empty()) {
        say("not recorded: some events. {}", trouble);
    }
    if (flight && flight->dumps() > 0) {
        output.keep();
    } else if (has_events || has_lost_calls || recorder.journal().records() > 0) {
        output.keep();
        say("the trace is in {}{}", options.directory,
            recorder.failure().empty() ? "" : ", and is incomplete");
    } else {
        say("nothing was recorded: {}", explain_nothing(options, program));
    }
    return final_status(status, has_lost_calls || !trouble.empty());
}

/// A preload is meant for the command, and could fake the recorder's clock or start threads in it.
/// So the recorder starts afresh, with the preload under another name, and then puts that back.
void escape_preload(char** arguments)
{
    constexpr const char* kept_name = "BABELCALL_RECORD_PRELOAD";
    if (const char* const kept = std::getenv(kept_name)) {
        ::setenv("LD_PRELOAD", kept, 1);
        ::unsetenv(kept_name);
    } else if (const char* const preload = std::getenv("LD_PRELOAD"); preload && *preload) {
        ::setenv(kept_name, preload, 1);
        ::unsetenv("LD_PRELOAD");
        const fs::path own_file = fs::read_symlink("/proc/self/exe");
        ::execv(own_file.c_str(), arguments);
        base::throw_system_error("run", own_file.native());
    }
}

int record(std::span<char*> words)
{
    escape_preload(words.data());
    Options options = parse_options(words.subspan(1));
    if (options.command.empty()) {
        fmt::print("{}", options.prints_flags
                             ? compiler_flags(own_library("babelcall-stubs.o")) + '\n'
                             : help_text());
        return EXIT_SUCCESS;
    }
    const auto program = find_program(options.command[0]);
    if (!program) {
        throw base::Error{"{}: no such command", options.command[0]};
    }
    const Inheritance inheritance;
    const ScratchDirectory scratch;
    return (options.lttng ? record_to_lttng : record_to_directory)(options, *program, Environment{},
                                                                   inheritance, scratch);
}

} // namespace
} // namespace babelcall::record

int main(int argc, char** argv)
try {
    return babelcall::record::record({argv, argv + argc});
} catch (const std::exception& error) {
    std::fprintf(stderr, "babelcall-record: %s\n", error.what());
    return babelcall::record::failure_status;
}
