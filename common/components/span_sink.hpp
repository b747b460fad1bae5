#pragma once

#include "analysis/span_builder.hpp"
#include "components/file_sink.hpp"

namespace babelcall::components {

/// For a view whose output has no place to say that it is empty, has holes or rests on guesses.
void warn_of_missing_spans(const bt2::Logger& log, const analysis::SpanBuilder& spans);

/// A sink that turns spans into one file.
class SpanSink : public FileSink {
protected:
    /// `handler` is only remembered here, so it may be a member of the derived class.
    SpanSink(const bt2::Setup& setup, analysis::SpanHandler& handler,
             io::Output::Mode mode = io::Output::Mode::Whole)
        : FileSink{setup, builder_, mode, bt2::Role::ReadsSpans}, builder_{handler}
    {}

    /// Writes the rest of the file, once every span has ended.
    virtual void write_view() = 0;

    /// Writes what someone who watches a quiet input should see.
    virtual void write_so_far() {}

    const analysis::SpanBuilder& spans() const { return builder_; }

private:
    void on_idle() final;
    void on_connected(const bt2::Producers& producers) final;
    void write_end() final;

    analysis::SpanBuilder builder_;
};

} // namespace babelcall::components
