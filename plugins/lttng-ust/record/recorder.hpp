#pragma once

#include <functional>
#include <list>
#include <optional>

#include "exec_watch.hpp"
#include "inheritance.hpp"
#include "options.hpp"
#include "process_table.hpp"
#include "spawn.hpp"

namespace babelcall::record {

/// Runs the command, and reads the shared memory of its programs until the recording ends.
class Recorder {
public:
    /// `socket` is where programs are to greet it.
    Recorder(Output& output, Options& options, const std::filesystem::path& socket,
             const Inheritance& inheritance);

    /// The value of RECORDER_VARIABLE, with these RecorderFlags.
    std::string invitation(unsigned flags) const;
    /// `helpers` are the recorder's other children. Throws if the command cannot be run.
    void start(const std::vector<std::string>& command, const Environment& environment,
               std::vector<pid_t> helpers);
    /// Returns the command's wait status. `check_helpers` is called now and then.
    int run(const std::function<void()>& check_helpers);

    const Journal& journal() const { return journal_; }
    /// Why the recording stopped early, if it did.
    const std::string& failure() const { return failure_; }

private:
    void wait(int milliseconds);
    void take_signals();
    void reap();
    /// Returns how many words it has read.
    std::size_t read_round();
    void admit(Greeting& greeting, const Round& round);
    void note_unrecorded(bool is_final);
    void give_hints(Program& program);
    void apply_switch();
    void mark_progress(bool awaits_marks = true);
    bool is_over();
    void finish();
    void close_programs();

    Output& output_;
    Limits& limits_;
    /// Hints have this count of switches a round before the limits do.
    std::uint32_t switches_ = limits_.switches;
    const Inheritance& inheritance_;
    io::Descriptor events_;
    io::Descriptor signals_;
    std::optional<Listener> listener_;
    bool reads_cycles_;
    Moment moment_;
    Moment first_moment_ = moment_;
    Journal journal_;
    SymbolFiles symbol_files_;
    std::list<Program> programs_;
    ProcessTable processes_;
    ExecWatch execs_;

    pid_t command_ = -1;
    std::vector<pid_t> helpers_;
    std::optional<int> command_status_;
    /// Whether a process may have left its program since the latest round.
    bool may_have_deserters_ = false;
    std::int64_t progress_marked_at_;
    std::string failure_;

    // Once the command has ended.
    bool is_told_to_stop_ = false;
    bool was_terminated_ = false;
    bool has_said_why_it_waits_ = false;
    std::optional<std::int64_t> command_ended_at_;
    std::optional<std::int64_t> traced_until_;
};

} // namespace babelcall::record
