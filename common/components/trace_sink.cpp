#include "components/trace_sink.hpp"

namespace babelcall::components {

TraceSink::TraceSink(const bt2::Setup& setup, bt2::Role role)
    : Sink{setup, role}, destination_{setup.params.string("path").value_or(""),
                                      setup.params.flag("overwrite")},
      own_output_{destination_.replaces_traces() ? destination_.path() : ""}
{}

void TraceSink::finish(bt2::Ending ending)
{
    if (ending != bt2::Ending::Complete && !has_events()) {
        return;
    }
    const bool commits = ending == bt2::Ending::Complete ||
                         (ending == bt2::Ending::Interrupted && !own_output_.is_output_read());
    if (!commits && destination_.replaces_traces()) {
        log().warning("The run {}, so `{}` is left as it was. What was read is in `{}`",
                      ending == bt2::Ending::Failed ? "failed" : "read only part of its own output",
                      destination_.path().native(), destination_.working_directory().native());
    }
    is_complete_ = ending == bt2::Ending::Complete;
    write_end();
    if (commits) {
        destination_.commit();
        on_committed();
    }
    dates_.warn(log());
    warn_if_incomplete(ending);
}

} // namespace babelcall::components
