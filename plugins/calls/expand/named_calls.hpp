#pragma once

#include <functional>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "analysis/call_ids.hpp"
#include "bt2/stream_writer.hpp"

namespace babelcall::plugin {

/// Sends records as events that need nothing else to be read: calls with their names and ids, and
/// what a recorder says of threads and processes.
class NamedCalls final : public model::RecordHandler {
public:
    using Stamp = model::Stamp;
    using StreamOf = std::function<bt2::StreamWriter&(const model::Origin&)>;

    /// Each stream that it is given must have had this.
    static void declare(bt2::StreamWriter& stream);

    explicit NamedCalls(StreamOf stream_of) : stream_of_{std::move(stream_of)} {}

    /// That of the latest event. No later one gets an earlier time.
    std::int64_t time() const { return time_; }
    void advance_to(std::int64_t time) { time_ = std::max(time_, time); }
    /// For records that end calls, and whose own events are sent by another.
    analysis::CallIds& pairing() { return ids_; }

    void on_call_entry(const Stamp& stamp, const model::CallEntry& entry) override;
    void on_call_exit(const Stamp& stamp, const model::CallExit& exit) override;
    void on_thread_name(const Stamp& stamp, const model::ThreadName& name) override;
    void on_thread_end(const Stamp& stamp, const model::ThreadEnd& end) override;
    void on_process_start(const Stamp& stamp, const model::ProcessStart& start) override;
    void on_process_end(const Stamp& stamp, const model::ProcessEnd& end) override;
    void on_unrecorded(const Stamp& stamp, const model::Unrecorded& unrecorded) override;
    void on_loss(const Stamp& stamp, const model::Loss& loss) override;

private:
    template <typename Record>
    void send(const Stamp& stamp, const Record& record);

    StreamOf stream_of_;
    analysis::CallIds ids_;
    /// By origin, then by thread.
    std::vector<absl::flat_hash_map<std::string, std::string>> thread_names_;
    std::int64_t time_ = 0;
};

} // namespace babelcall::plugin
