#pragma once

#include <filesystem>
#include <optional>

#include "drain/latest_batches.hpp"
#include "options.hpp"

namespace babelcall::record {

/// Keeps the latest calls in memory, and writes them as a numbered recording when there is a
/// reason.
class FlightOutput final : public Output {
public:
    FlightOutput(const Options& options, std::filesystem::path directory);

    /// For a reason that may come again and again, so such dumps are limited.
    void trigger(const std::string& reason);
    unsigned dumps() const { return dumps_; }

    void write(const batch::Event& event) override;
    void advance_to(std::int64_t time) override { batches_.advance_to(time); }
    bool wants_all() const override { return reason_.has_value(); }
    void take_all(std::int64_t time, bool is_final) override;
    bool take_request() override;

private:
    void dump(std::int64_t time, const std::string& reason);

    const Options& options_;
    std::filesystem::path directory_;
    LatestBatches batches_;
    /// While a dump is due, nothing is dropped.
    std::optional<std::string> reason_;
    bool has_news_ = false;
    unsigned dumps_ = 0;

    unsigned triggered_dumps_ = 0;
    std::uint64_t skipped_ = 0;
    /// Each triggered dump moves this on by one period, from now at the earliest.
    std::int64_t paid_until_ = 0;
};

} // namespace babelcall::record
