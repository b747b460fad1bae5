#include "events/call_block.hpp"

namespace babelcall::events {
namespace {

template <typename Record>
[[gnu::always_inline]] inline const Record& take_record(base::Scanner& scanner, Record& record)
{
    for_each_member(
        Schema<Record>::members, [&]<typename T>(std::size_t, const Member<Record, T>& member) {
            if constexpr (std::is_same_v<T, std::string_view>) {
                record.*member.pointer = scanner.text();
            } else if constexpr (std::is_signed_v<T>) {
                record.*member.pointer = static_cast<T>(base::unfold_sign(scanner.number()));
            } else {
                record.*member.pointer = static_cast<T>(scanner.number());
            }
        });
    return record;
}

} // namespace

void play(const CallBlock& block, const model::Origin& origin, model::RecordHandler& handler)
{
    model::CallEntry entry;
    model::CallExit exit;
    std::uint64_t time = 0;
    for (base::Scanner scanner{block.records}; !scanner.at_end();) {
        const std::uint64_t start = scanner.number();
        time += start / 2;
        const model::Stamp stamp{origin, static_cast<std::int64_t>(time)};
        if (start % 2 == 0) {
            handler.on_call_entry(stamp, take_record(scanner, entry));
        } else {
            handler.on_call_exit(stamp, take_record(scanner, exit));
        }
    }
}

} // namespace babelcall::events
