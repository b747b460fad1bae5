#include "bt2/plugin.hpp"
#include "floor_source.hpp"
#include "json_sink.hpp"

using namespace babelcall::test;

BABELCALL_PLUGIN(test, "Components for Babelcall's tests");
BABELCALL_SOURCE(FloorSource, "floor");
BABELCALL_SINK(JsonSink, "json");
