#include "bt2/plugin.hpp"
#include "ctf/ctf_sink.hpp"

using namespace babelcall::plugin;

BABELCALL_PLUGIN(calls, "Convert, filter and view calls and samples");
BABELCALL_SINK(CtfSink, "ctf");
