#include "bt2/plugin.hpp"
#include "file_sink/file_sink.hpp"
#include "file_source/file_source.hpp"
#include "text_source/text_source.hpp"

using namespace babelcall::plugin;

BABELCALL_PLUGIN(mojo, "Read and write Austin's MOJO profiles");
BABELCALL_SOURCE(MojoSource, "file");
BABELCALL_SOURCE(TextSource, "text");
BABELCALL_SINK(MojoSink, "file");
