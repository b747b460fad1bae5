#pragma once

#include <optional>
#include <system_error>

#include "base/prefetch.hpp"
#include "components/file_format.hpp"
#include "components/record_block.hpp"
#include "events/call_block.hpp"
#include "io/read_ahead.hpp"

namespace babelcall::components {

/// The part of a RecordCursor that every format shares. `Reader` has the methods `advance`, `time`,
/// `current`, `skip_to` and `warnings`. With `leave_text_to` and a `prefetch_text` for its records,
/// their text crosses threads uncopied.
template <typename Reader>
class ReaderCursor : public RecordCursor {
public:
    using Record = std::remove_cvref_t<decltype(std::declval<Reader>().current())>;

    template <typename Options>
    ReaderCursor(io::Input& input, const std::string& path, const Options& options)
        : reader_{input, path, options}
    {}

    io::ReadStatus advance() final
    {
        if (!ahead_) {
            const io::ReadStatus status = reader_.advance();
            if (status == io::ReadStatus::Data) {
                current_ = &reader_.current();
                time_ = reader_.time();
            }
            return status;
        }
        while (unread_.empty()) {
            const Block* const block = ahead_->next();
            if (!block) {
                return io::ReadStatus::End;
            }
            unread_ = block->items();
        }
        prefetch();
        current_ = &unread_.front().record;
        time_ = unread_.front().time;
        unread_ = unread_.subspan(1);
        return io::ReadStatus::Data;
    }

    std::int64_t time() const final { return time_; }

    std::uint64_t record_count() const final
    {
        if constexpr (has_blocks) {
            return current_->index() == 0 ? std::get<0>(*current_).count : 1;
        }
        return 1;
    }

    std::size_t message_size() const final
    {
        // An element is at most a frame, with a field object for each of its seven members.
        constexpr std::size_t bytes_per_element = 512;
        std::size_t size = 0;
        const auto add = [&]<typename T>(const T& value) {
            if constexpr (requires { value.size(); }) {
                size +=
                    value.size() * (std::is_same_v<T, std::string_view> ? 1 : bytes_per_element);
            }
        };
        std::visit(
            [&]<typename R>(const R& record) {
                events::for_each_member(
                    events::Schema<R>::members,
                    [&](std::size_t, const auto& member) { add(record.*member.pointer); });
            },
            *current_);
        return size;
    }

    bool skip_to(std::int64_t time) final { return reader_.skip_to(time); }

    bool read_ahead() final
    {
        // Blocks leave this thread so little to do that handing them over would cost as much.
        if constexpr (!has_blocks) {
            try {
                ahead_.emplace([this](Block& block) { return fill(block); });
            } catch (const std::system_error&) {
                // With no thread to be had, this one does the work.
            }
        }
        return ahead_.has_value();
    }

    std::vector<std::string> finish() final
    {
        ahead_.reset();
        return reader_.warnings();
    }

protected:
    const Record& current() const { return *current_; }
    /// Not to be used once reading ahead has begun.
    const Reader& reader() const { return reader_; }

private:
    using Block = RecordBlock<Record>;
    static constexpr bool has_blocks =
        std::is_same_v<std::variant_alternative_t<0, Record>, events::CallBlock>;
    static constexpr bool leaves_text = requires { &Reader::leave_text_to; };

    bool fill(Block& block)
    {
        block.clear();
        if constexpr (leaves_text) {
            reader_.leave_text_to(block.leftovers());
        }
        while (!block.is_full()) {
            if (reader_.advance() != io::ReadStatus::Data) {
                return false;
            }
            if constexpr (leaves_text) {
                block.add(reader_.time(), reader_.current());
            } else {
                block.add_deep_copy(reader_.time(), reader_.current());
            }
        }
        return true;
    }

    /// What the other thread wrote is not in this one's cache.
    [[gnu::always_inline]] void prefetch() const
    {
        constexpr std::size_t lead = 8;
        if (unread_.size() > 2 * lead) {
            base::prefetch(&unread_[2 * lead], sizeof(typename Block::Item));
            if constexpr (leaves_text) {
                Reader::prefetch_text(unread_[lead].record);
            }
        }
    }

    // The two threads write to different cache lines.
    alignas(128) Reader reader_;
    alignas(128) const Record* current_ = nullptr;
    std::int64_t time_ = 0;
    std::span<const typename Block::Item> unread_;
    alignas(128) std::optional<io::ReadAhead<Block>> ahead_;
};

} // namespace babelcall::components
