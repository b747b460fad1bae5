#include "lttng_output.hpp"

#include <cstdlib>

#include <dlfcn.h>

#include "base/error.hpp"

namespace babelcall::record {

LttngOutput::LttngOutput(const std::filesystem::path& module)
{
    // A channel that is set to block then holds up the recorder, which loses nothing.
    ::setenv("LTTNG_UST_ALLOW_BLOCKING", "1", 0);
    void* const library = ::dlopen(module.c_str(), RTLD_NOW);
    sender_ = library ? static_cast<BatchSender*>(::dlsym(library, BATCH_SENDER_SYMBOL)) : nullptr;
    if (!sender_) {
        throw base::Error{"--lttng needs LTTng-UST: {}", ::dlerror()};
    }
}

void LttngOutput::write(const batch::Event& event)
{
    const bool is_sent = is_wanted();
    (is_sent ? sent_ : unwanted_) += event.has_notes() ? 0 : event.record_count;
    was_wanted_ &= is_sent;
    const std::string thread_name{event.thread_name};
    const std::string records{event.records};
    const BatchFields fields{static_cast<std::uint8_t>(event.version),
                             static_cast<std::uint32_t>(event.pid),
                             static_cast<std::uint32_t>(event.tid),
                             thread_name.c_str(),
                             event.program,
                             event.writer,
                             event.first_record,
                             static_cast<std::uint32_t>(event.record_count),
                             static_cast<std::uint64_t>(event.begin_time),
                             static_cast<std::uint64_t>(event.end_time),
                             records.c_str()};
    sender_->send(&fields);
}

bool LttngOutput::has_new_reader()
{
    const bool wants = is_wanted();
    return !std::exchange(was_wanted_, wants) && wants;
}

} // namespace babelcall::record
