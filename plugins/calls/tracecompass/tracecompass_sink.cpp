#include "tracecompass_sink.hpp"

#include "formats/ctf/directories.hpp"

namespace babelcall::plugin {

void TraceCompassSink::write_end()
{
    spans_.finish();
    writer_.finish();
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
    const std::filesystem::path& path = destination().path();
    log().note("In Trace Compass, choose File > Open Trace and pick `{}`. Flame Chart and Flame "
               "Graph are under Views > LTTng-UST CallStack.",
               (path / ctf::metadata_file).native());

    const std::string map = path / ctf::companion_directory / ctf::symbol_map_file;
    const std::string analysis = path / ctf::companion_directory / ctf::analysis_file;
    if (writer_.function_count() > Symbols::most_embedded) {
        log().note("The trace names the {} costliest of its {} functions. To see all names, load "
                   "`{}` as a symbol mapping, or import `{}` as an XML analysis.",
                   Symbols::most_embedded, writer_.function_count(), map, analysis);
    } else {
        log().note("For cleaner labels, load `{}` as a symbol mapping, or import `{}` as an XML "
                   "analysis.",
                   map, analysis);
    }
}

} // namespace babelcall::plugin
