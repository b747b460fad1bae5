#pragma once

#include "base/digits.hpp"
#include "events/schemas.hpp"
#include "model/record_handler.hpp"

namespace babelcall::events {

/// Many entries and exits in one event, since a message costs more than reading a record does. It
/// passes only from our sources to our sinks, and is never stored.
struct CallBlock {
    std::uint64_t count = 0;
    std::string_view records;
};

template <>
struct Schema<CallBlock> {
    static constexpr const char* name = "babelcall:call_block";
    static constexpr std::tuple members{field("count", &CallBlock::count),
                                        field("records", &CallBlock::records)};
};

/// Each record is its time less the one before, doubled, plus 1 for an exit; then its fields.
class CallBlockWriter {
public:
    template <typename Record>
    void add(std::int64_t time, const Record& record)
    {
        std::size_t most =
            (1 + std::tuple_size_v<decltype(Schema<Record>::members)>)*base::most_digits;
        for_each_member(Schema<Record>::members,
                        [&]<typename T>(std::size_t, const Member<Record, T>& member) {
                            if constexpr (std::is_same_v<T, std::string_view>) {
                                most += (record.*member.pointer).size();
                            }
                        });
        if (size_ + most > bytes_.size()) [[unlikely]] {
            bytes_.resize(2 * size_ + most);
        }
        const auto delay = static_cast<std::uint64_t>(time - std::exchange(time_, time));
        char* end = base::put_number(bytes_.data() + size_,
                                     2 * delay + (std::is_same_v<Record, model::CallExit> ? 1 : 0));
        for_each_member(
            Schema<Record>::members, [&]<typename T>(std::size_t, const Member<Record, T>& member) {
                if constexpr (std::is_same_v<T, std::string_view>) {
                    end = base::put_text(end, record.*member.pointer);
                } else if constexpr (std::is_signed_v<T>) {
                    end = base::put_number(
                        end, base::fold_sign(static_cast<std::uint64_t>(record.*member.pointer)));
                } else {
                    end = base::put_number(end, static_cast<std::uint64_t>(record.*member.pointer));
                }
            });
        size_ = static_cast<std::size_t>(end - bytes_.data());
        ++count_;
    }

    /// It lasts until the next `add`.
    CallBlock block() const { return {count_, {bytes_.data(), size_}}; }
    /// Of the latest record.
    std::int64_t time() const { return time_; }
    void clear() { size_ = count_ = time_ = 0; }

private:
    std::string bytes_;
    std::size_t size_ = 0;
    std::uint64_t count_ = 0;
    std::int64_t time_ = 0;
};

/// Throws if the block is malformed.
void play(const CallBlock& block, const model::Origin& origin, model::RecordHandler& handler);

} // namespace babelcall::events
