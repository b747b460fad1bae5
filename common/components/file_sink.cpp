#include "components/file_sink.hpp"

namespace babelcall::components {

FileSink::FileSink(const bt2::Setup& setup, model::RecordHandler& handler, io::Output::Mode mode,
                   bt2::Role role)
    : Sink{setup, role}, output_{setup.params.string("path"), setup.params.flag("overwrite"), mode},
      own_output_{output_.replaces_file() ? setup.params.string("path").value_or("") : ""},
      reader_{handler, events::DecodingOptions{setup}}
{}

void FileSink::finish(bt2::Ending ending)
{
    if (ending == bt2::Ending::Failed && (!has_records_ || output_.has_failed())) {
        return;
    }
    is_complete_ = ending == bt2::Ending::Complete;
    const bool spares_input = !is_complete_ && has_records_ && own_output_.is_output_read();
    if (output_.replaces_file() && !is_complete_ && !spares_input &&
        (ending == bt2::Ending::Failed || !has_records_)) {
        log().warning("The run {}, so the existing output file is left as it was",
                      ending == bt2::Ending::Failed ? "failed" : "read nothing");
        return;
    }
    write_end();
    if (spares_input) {
        log().warning("The output file is also an input, so it is left as it was. What was read "
                      "is in `{}`",
                      output_.commit_beside());
    } else {
        output_.commit();
    }
    dates_.warn(log());
    warn_if_incomplete(ending);
}

} // namespace babelcall::components
