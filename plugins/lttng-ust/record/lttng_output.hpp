#pragma once

#include <filesystem>

#include "drain/output.hpp"
#include "wire/batch_sender.h"

namespace babelcall::record {

/// Sends batches to the LTTng sessions that enable them. Sessions may come and go.
class LttngOutput final : public Output {
public:
    /// `module` is the file of provider/batch_sender.c.
    explicit LttngOutput(const std::filesystem::path& module);

    bool is_wanted() const { return sender_->is_wanted(); }
    /// Entries and exits that came while some session wanted them, and while none did.
    std::uint64_t sent_records() const { return sent_; }
    std::uint64_t unwanted_records() const { return unwanted_; }

    void write(const batch::Event& event) override;
    bool has_new_reader() override;

private:
    const BatchSender* sender_ = nullptr;
    bool was_wanted_ = true;
    std::uint64_t sent_ = 0;
    std::uint64_t unwanted_ = 0;
};

} // namespace babelcall::record
