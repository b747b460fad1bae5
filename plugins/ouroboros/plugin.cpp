#include "bt2/plugin.hpp"
#include "file_sink/file_sink.hpp"
#include "file_source/file_source.hpp"

using namespace babelcall::plugin;

BABELCALL_PLUGIN(ouroboros, "Read and write Ouroboros call traces");
BABELCALL_SOURCE(OuroborosSource, "file");
BABELCALL_SINK(OuroborosSink, "file");
