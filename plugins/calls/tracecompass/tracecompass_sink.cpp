#include "tracecompass_sink.hpp"

#include "components/selecting_filter.hpp"
#include "formats/ctf/directories.hpp"

namespace babelcall::plugin {

TraceCompassSink::TraceCompassSink(const bt2::Setup& setup)
    : TraceSink{setup, bt2::Role::ReadsSpans},
      naming_{setup.params.choice<Naming>("names").value_or(Naming::Snapshot)},
      reader_{spans_, events::DecodingOptions{setup}}
{}

void TraceCompassSink::on_connected(const bt2::Producers& producers)
{
    components::SelectingFilter::take_over(producers, spans_, reader_);
}

void TraceCompassSink::on_idle()
{
    spans_.on_quiet();
    writer_.flush();
}

void TraceCompassSink::write_end()
{
    spans_.finish();
    for (const std::string& warning : spans_.warnings()) {
        log().warning("{}", warning);
    }
    if (!is_complete()) {
        writer_.mark_input_stopped_early();
    }
    writer_.finish(naming_, spans_.catalog());
}

void TraceCompassSink::on_committed()
{
    if (losses_ > 0) {
        log().warning("The tracer discarded events in {} place(s), so calls are missing", losses_);
    }
    if (orphan_exits_ > 0) {
        log().warning("Left out {} exit(s) whose entry is not in the input", orphan_exits_);
    }
    if (!has_events()) {
        log().warning("The input holds no calls and no sampled stacks, so the trace is empty");
        return;
    }
    note_next_steps();
}

void TraceCompassSink::note_next_steps()
{
    const std::filesystem::path& path = destination().path();
    log().note("In Trace Compass, choose File > Open Trace and pick `{}`. Flame Chart and Flame "
               "Graph are under Views > LTTng-UST CallStack.",
               (path / ctf::metadata_file).native());

    const std::string map = path / ctf::companion_directory / ctf::symbol_map_file;
    const std::string analysis = path / ctf::companion_directory / ctf::analysis_file;
    if (naming_ == Naming::Snapshot) {
        log().note(
            "The names of functions are in the hidden folder `{}`, so copy or move the "
            "directory as a whole. If addresses show, close the trace and open it again; "
            "failing that, load `{}` as a symbol mapping, or import `{}` as an XML analysis.",
            ctf::snapshot_directory, map, analysis);
    } else if (writer_.function_count() > Symbols::most_paths) {
        log().note("The trace names the {} costliest of its {} functions. To see all names, load "
                   "`{}` as a symbol mapping, or import `{}` as an XML analysis.",
                   Symbols::most_paths, writer_.function_count(), map, analysis);
    } else {
        log().note("For cleaner labels, load `{}` as a symbol mapping, or import `{}` as an XML "
                   "analysis.",
                   map, analysis);
    }
}

} // namespace babelcall::plugin
