#include "bt2/plugin.hpp"
#include "ctf/ctf_sink.hpp"
#include "select/select_filter.hpp"
#include "tracecompass/tracecompass_sink.hpp"

using namespace babelcall::plugin;

BABELCALL_PLUGIN(calls, "Convert, filter and view calls and samples");
BABELCALL_FILTER(SelectFilter, "select");
BABELCALL_SINK(CtfSink, "ctf");
BABELCALL_SINK(TraceCompassSink, "tracecompass");
