#include "components/file_sink.hpp"

namespace babelcall::components {

FileSink::FileSink(const bt2::Setup& setup, model::RecordHandler& handler, io::Output::Mode mode)
    : Sink{setup}, output_{setup.params.string("path"), setup.params.flag("overwrite"), mode},
      reader_{handler}
{}

void FileSink::finish(bt2::Ending ending)
{
    if (ending == bt2::Ending::Failed && (!has_records_ || output_.has_failed())) {
        return;
    }
    if (ending == bt2::Ending::Failed && output_.replaces_file()) {
        log().warning("The run failed, so the existing output file is left as it was");
        return;
    }
    is_complete_ = ending == bt2::Ending::Complete;
    write_end();
    output_.commit();
    warn_if_incomplete(ending);
}

} // namespace babelcall::components
