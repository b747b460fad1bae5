#pragma once

#include <exception>
#include <string>
#include <variant>
#include <vector>

#include "events/call_block.hpp"
#include "io/input.hpp"

namespace babelcall::components {

/// A reader for ReaderCursor that gives another's entries and exits in blocks, and its other
/// records as they are. A block has the time of its last record, so no other input may be merged
/// with it.
template <typename Reader>
class BlockReader {
    template <typename... Records>
    static std::variant<events::CallBlock, Records...> with_block(const std::variant<Records...>&);

public:
    using Record = decltype(with_block(std::declval<Reader>().current()));

    template <typename Options>
    BlockReader(io::Input& input, const std::string& path, const Options& options)
        : reader_{input, path, options}
    {}

    io::ReadStatus advance()
    {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        block_.clear();
        io::ReadStatus status = io::ReadStatus::Data;
        try {
            status = std::exchange(has_other_, false) ? status : fill_block();
        } catch (...) {
            failure_ = std::current_exception();
        }
        if (block_.block().count > 0) {
            current_ = block_.block();
            time_ = block_.time();
            return io::ReadStatus::Data;
        }
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        if (status == io::ReadStatus::Data) {
            has_other_ = false;
            std::visit([this](const auto& record) { current_ = record; }, reader_.current());
            time_ = reader_.time();
        }
        return status;
    }

    const Record& current() const { return current_; }
    std::int64_t time() const { return time_; }
    bool skip_to(std::int64_t time) { return reader_.skip_to(time); }
    std::vector<std::string> warnings() const { return reader_.warnings(); }

private:
    io::ReadStatus fill_block()
    {
        constexpr std::size_t full_block = std::size_t{32} << 10;
        while (!has_other_ && block_.block().records.size() < full_block) {
            if (const io::ReadStatus status = reader_.advance(); status != io::ReadStatus::Data) {
                return status;
            }
            if (const auto* const entry = std::get_if<model::CallEntry>(&reader_.current())) {
                block_.add(reader_.time(), *entry);
            } else if (const auto* const exit = std::get_if<model::CallExit>(&reader_.current())) {
                block_.add(reader_.time(), *exit);
            } else {
                has_other_ = true;
            }
        }
        return io::ReadStatus::Data;
    }

    Reader reader_;
    events::CallBlockWriter block_;
    /// The reader's current record is of another kind, and has yet to be given.
    bool has_other_ = false;
    std::exception_ptr failure_;
    Record current_;
    std::int64_t time_ = 0;
};

} // namespace babelcall::components
