#include "bt2/plugin.hpp"
#include "collapsed/collapsed_sink.hpp"
#include "ctf/ctf_sink.hpp"
#include "diff/diff_sink.hpp"
#include "expand/expand_filter.hpp"
#include "flamegraph/flamegraph_sink.hpp"
#include "graph/graph_sink.hpp"
#include "list/list_sink.hpp"
#include "perfetto/perfetto_sink.hpp"
#include "pprof/pprof_sink.hpp"
#include "recording/recording_source.hpp"
#include "report/report_sink.hpp"
#include "select/select_filter.hpp"
#include "speedscope/speedscope_sink.hpp"
#include "trace_event/trace_event_sink.hpp"
#include "tracecompass/tracecompass_sink.hpp"
#include "tree/tree_sink.hpp"

using namespace babelcall::plugin;

BABELCALL_PLUGIN(calls, "Read recordings; convert, filter and view calls and samples");
BABELCALL_SOURCE(RecordingSource, "recording");
BABELCALL_FILTER(ExpandFilter, "expand");
BABELCALL_FILTER(SelectFilter, "select");
BABELCALL_SINK(CtfSink, "ctf");
BABELCALL_SINK(TraceCompassSink, "tracecompass");
BABELCALL_SINK(ReportSink, "report");
BABELCALL_SINK(GraphSink, "graph");
BABELCALL_SINK(TreeSink, "tree");
BABELCALL_SINK(ListSink, "list");
BABELCALL_SINK(CollapsedSink, "collapsed");
BABELCALL_SINK(FlameGraphSink, "flamegraph");
BABELCALL_SINK(DiffSink, "diff");
BABELCALL_SINK(SpeedscopeSink, "speedscope");
BABELCALL_SINK(TraceEventSink, "trace-event");
BABELCALL_SINK(PerfettoSink, "perfetto");
BABELCALL_SINK(PprofSink, "pprof");
