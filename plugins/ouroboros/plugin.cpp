#include "bt2/plugin.hpp"
#include "sink.hpp"
#include "source.hpp"

using namespace babelcall::plugin;

BABELCALL_PLUGIN(ouroboros, "Read and write Ouroboros call traces");
BABELCALL_SOURCE(OuroborosSource, "file");
BABELCALL_SINK(OuroborosSink, "file");
