#pragma once

#include <chrono>
#include <exception>
#include <optional>

#include "formats/mojo/decoder.hpp"
#include "formats/mojo/profile_parser.hpp"

namespace babelcall::mojo {

/// Reads MOJO itself.
class BinaryParser final : public ProfileParser {
public:
    /// `name` is for messages. With `strict`, a file that was cut short is a failure.
    BinaryParser(io::Input& input, std::string name, bool strict);

    io::ReadStatus advance() override;
    const Record& current() const override { return *current_; }
    std::int64_t elapsed_us() const override { return decoder_.now(); }
    int version() const override { return version_; }
    std::vector<std::string> warnings() const override { return warnings_; }

private:
    using Clock = std::chrono::steady_clock;

    void decode();
    void read_events();
    void end_file(bool is_inside_event);

    io::Input& input_;
    std::string name_;
    bool is_strict_;
    Scanner scanner_;
    Decoder decoder_;
    RawEvent event_{};
    bool has_event_ = false;
    std::size_t next_record_ = 0;
    const Record* current_ = nullptr;
    std::optional<Clock::time_point> quiet_since_;

    int version_ = 0;
    bool has_ended_ = false;
    std::exception_ptr failure_;
    std::vector<std::string> warnings_;
};

} // namespace babelcall::mojo
