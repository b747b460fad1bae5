#include "bt2/plugin.hpp"
#include "json_sink.hpp"

using namespace babelcall::test;

BABELCALL_PLUGIN(test, "Components for Babelcall's tests");
BABELCALL_SINK(JsonSink, "json");
