#include "components/trace_sink.hpp"

namespace babelcall::components {

TraceSink::TraceSink(const bt2::Setup& setup)
    : Sink{setup}, destination_{setup.params.string("path").value_or(""),
                                setup.params.flag("overwrite")}
{}

void TraceSink::finish(bt2::Ending ending)
{
    if (ending != bt2::Ending::Complete && !has_events()) {
        return;
    }
    if (ending == bt2::Ending::Failed && destination_.replaces_traces()) {
        log().warning("The run failed, so `{}` is left as it was. What was read is in `{}`",
                      destination_.path().native(), destination_.working_directory().native());
    }
    write_end();
    if (ending != bt2::Ending::Failed) {
        destination_.commit();
        on_committed();
    }
    warn_if_incomplete(ending);
}

} // namespace babelcall::components
