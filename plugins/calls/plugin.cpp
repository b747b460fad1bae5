#include "bt2/plugin.hpp"
#include "ctf/ctf_sink.hpp"
#include "select/select_filter.hpp"

using namespace babelcall::plugin;

BABELCALL_PLUGIN(calls, "Convert, filter and view calls and samples");
BABELCALL_FILTER(SelectFilter, "select");
BABELCALL_SINK(CtfSink, "ctf");
