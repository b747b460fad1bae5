#pragma once

#include "bt2/sink.hpp"
#include "components/date_check.hpp"
#include "components/own_output_check.hpp"
#include "events/message_decoder.hpp"
#include "io/output.hpp"

namespace babelcall::components {

inline constexpr bt2::ParamSpec path_param{"path", bt2::ParamType::String,
                                           "The file to write. Default: standard output."};
inline constexpr bt2::ParamSpec overwrite_param{"overwrite", bt2::ParamType::Boolean,
                                                "Replace the file if it exists."};

/// A sink that turns records into one file. Its table has `path_param` and `overwrite_param`.
class FileSink : public bt2::Sink {
protected:
    /// `handler` is only remembered here, so it may be a member of the derived class.
    FileSink(const bt2::Setup& setup, model::RecordHandler& handler,
             io::Output::Mode mode = io::Output::Mode::Whole,
             bt2::Role role = bt2::Role::ReadsRecords);

    /// Writes the rest of the file. It runs after an interruption or a failure upstream too, so
    /// that what was read is not lost.
    virtual void write_end() = 0;

    io::Output& output() { return output_; }
    events::MessageDecoder& decoder() { return reader_; }
    /// False if an error or Ctrl-C stopped the reading. Known from `write_end` on.
    bool is_complete() const { return is_complete_; }

    void on_message(bt2::Message message) override
    {
        has_records_ |= reader_.read(message, input());
    }
    void on_idle() override { output_.flush(); }

private:
    void note_stream(bt2::Stream stream) final { own_output_.note_stream(stream.name(), log()); }
    void note_packet_bound(bt2::Message message) final { dates_.note_packet_bound(message); }
    void finish(bt2::Ending ending) final;

    io::Output output_;
    OwnOutputCheck own_output_;
    DateCheck dates_;
    events::MessageDecoder reader_;
    bool has_records_ = false;
    bool is_complete_ = false;
};

} // namespace babelcall::components
