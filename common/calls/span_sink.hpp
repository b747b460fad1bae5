#pragma once

#include "calls/file_sink.hpp"
#include "calls/span_builder.hpp"

namespace babelcall::calls {

/// For a view whose output has no place to say that it is empty or has holes.
void warn_of_missing_spans(const bt2::Logger& log, const SpanBuilder& spans);

/// A sink that turns spans into one file.
class SpanSink : public FileSink {
protected:
    /// `handler` is only remembered here, so it may be a member of the derived class.
    SpanSink(const bt2::Setup& setup, SpanHandler& handler,
             io::Output::Mode mode = io::Output::Mode::Whole)
        : FileSink{setup, builder_, mode}, builder_{handler}
    {}

    /// Writes the rest of the file, once every span has ended.
    virtual void write_view() = 0;

    const SpanBuilder& spans() const { return builder_; }

private:
    void write_end() final;

    SpanBuilder builder_;
};

} // namespace babelcall::calls
