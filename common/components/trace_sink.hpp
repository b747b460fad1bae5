#pragma once

#include <array>

#include "bt2/sink.hpp"
#include "components/date_check.hpp"
#include "components/own_output_check.hpp"
#include "formats/ctf/destination.hpp"

namespace babelcall::components {

inline constexpr std::array trace_sink_params{
    bt2::ParamSpec{.name = "path",
                   .type = bt2::ParamType::String,
                   .help = "The directory to write.",
                   .required = true},
    bt2::ParamSpec{"overwrite", bt2::ParamType::Boolean,
                   "Replace the traces in that directory, if it holds nothing else."},
};

/// A sink that writes CTF traces to a directory. Its table is `trace_sink_params`.
class TraceSink : public bt2::Sink {
protected:
    TraceSink(const bt2::Setup& setup, bt2::Role role);

    /// Whether anything came that is worth keeping after a failure.
    virtual bool has_events() const = 0;
    /// Writes all that waits in memory. It runs after an interruption or a failure too.
    virtual void write_end() = 0;
    /// The output is whole, and at the path that the user gave.
    virtual void on_committed() {}

    ctf::Destination& destination() { return destination_; }
    /// False if an error or Ctrl-C stopped the reading. Known from `write_end` on.
    bool is_complete() const { return is_complete_; }

private:
    void note_stream(bt2::Stream stream) final { own_output_.note_stream(stream.name(), log()); }
    void note_packet_bound(bt2::Message message) final { dates_.note_packet_bound(message); }
    void finish(bt2::Ending ending) final;

    ctf::Destination destination_;
    OwnOutputCheck own_output_;
    DateCheck dates_;
    bool is_complete_ = false;
};

} // namespace babelcall::components
