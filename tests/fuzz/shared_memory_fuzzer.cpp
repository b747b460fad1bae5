// Plays a program that writes whatever it likes in the shared memory, between the recorder's
// rounds.
#include <array>

#include <fuzzer/FuzzedDataProvider.h>

#include "drain/latest_batches.hpp"
#include "drain/program_reader.hpp"
#include "formats/batch/contents.hpp"
#include "require.hpp"

namespace {

using namespace babelcall;
using test::require;

constexpr std::size_t chunk_count = 4;
constexpr std::int64_t round_length = 16;

struct Memory {
    SharedMemory header;
    std::array<Chunk, chunk_count> chunks;
};

class BatchChecker final : public record::Output {
    void write(const batch::Event& event) override
    {
        require(event.records.size() <= batch::most_bytes, "a batch fits in an event");
        require(event.records.find('\0') == std::string_view::npos, "a batch is a text");
        require(event.begin_time <= event.end_time, "a batch ends after it begins");
        if (event.has_notes()) {
            require(batch::parse_notes(event).size() == event.record_count, "notes are counted");
            return;
        }
        latest_.add(event);
        latest_.shrink_to(0);
        contents_.parse(event.records, event.version);
        require(contents_.fault().empty(), "a batch can be read");
        require(contents_.records().size() == event.record_count, "records are counted");
    }

    batch::Contents contents_;
    record::LatestBatches latest_;
};

class MadeUpSymbols final : public record::Symbols {
    Saved save_function(const record::LoadedObject& object, std::uint64_t offset) override
    {
        require(offset < object.mapping.size, "an object holds it");
        return {&function_, 0};
    }

    Saved save_named(symbols::Function function) override
    {
        return {&function_, function.name.size()};
    }

    std::optional<std::string> variable_at(const record::LoadedObject&, std::uint64_t) override
    {
        return "lock";
    }

    std::uint64_t save_call_line(const record::LoadedObject&, std::uint64_t offset, bool) override
    {
        return offset % 2;
    }

    std::optional<unsigned> inlining_at(const record::LoadedObject&, std::uint64_t offset) override
    {
        return offset % 4 == 0 ? std::nullopt : std::optional<unsigned>{offset % 4 - 1};
    }

    const symbols::Signature* signature_at(const record::LoadedObject&, std::uint64_t,
                                           std::uint64_t) override
    {
        using enum symbols::Piece::Source;
        const symbols::ValueType type{.kind = symbols::ValueType::Kind::Signed, .size = 8};
        static const symbols::Signature signature{
            {{type, {{Register, 1, 0, 4}, {Memory, 0, 8, 4}}}},
            false,
            {{type, {{Register, 17, 0, 8}}}}};
        return &signature;
    }

    symbols::Function function_{"a"};
};

/// Mostly small, so that records meet, and now and then extreme.
std::uint64_t number(FuzzedDataProvider& input)
{
    const auto byte = input.ConsumeIntegral<std::uint8_t>();
    return byte < 240 ? byte % 8 : input.ConsumeIntegral<std::uint64_t>();
}

/// A record of the right shape gets further than noise does.
void append_record(FuzzedDataProvider& input, Chunk& chunk, std::uint64_t ticks)
{
    const auto kind = input.ConsumeIntegralInRange<std::uint64_t>(RECORD_ENTRY, RECORD_UNRECORDED);
    std::vector<std::uint64_t> words{ticks << RECORD_KIND_BITS | kind};
    if (kind <= RECORD_TAIL_CALL) {
        words.push_back(number(input) | number(input) << ADDRESS_BITS);
        words.resize(kind < RECORD_EXIT || kind == RECORD_TAIL_CALL ? ENTRY_WORDS : EXIT_WORDS,
                     number(input));
    } else {
        words.insert(words.end(), {6, number(input), number(input), number(input), 0});
        input.ConsumeData(&words.back(), input.ConsumeIntegralInRange<std::size_t>(0, 8));
    }
    if (chunk.size <= CHUNK_WORDS - words.size()) {
        std::ranges::copy(words, chunk.words + chunk.size);
        chunk.settled = chunk.size += words.size();
    }
}

void open_chunk(FuzzedDataProvider& input, Memory& memory, std::size_t index)
{
    Chunk& chunk = memory.chunks[index];
    memory.header.taken[0] |= 1U << index;
    chunk.state = CHUNK_OPEN;
    chunk.size = 0;
    chunk.sequence = number(input);
    chunk.owner.process = number(input) % 2;
    chunk.owner.thread = number(input);
    chunk.owner.tid = static_cast<std::int32_t>(number(input));
}

void scribble(FuzzedDataProvider& input, Memory& memory, Chunk& chunk)
{
    const std::array<void*, 3> parts{&memory.header, memory.header.objects, &chunk};
    auto* const words = static_cast<std::uint64_t*>(input.PickValueInArray(parts));
    words[input.ConsumeIntegralInRange(0, 31)] = number(input);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    FuzzedDataProvider input{data, size};
    const auto memory = std::make_unique<Memory>();
    memory->header.magic = SHARED_MEMORY_MAGIC;
    memory->header.ticks_are_cycles = input.ConsumeBool() ? 1 : 0;
    const SharedObject object{.size = 8, .length = 8};
    std::memcpy(memory->header.objects + 1, &object, sizeof object);

    BatchChecker output;
    MadeUpSymbols symbols;
    record::Moment now{1000, 1000};
    record::Journal journal{output, 1, now.time};
    record::Limits limits;
    limits.min_duration_ns = input.ConsumeIntegralInRange(0, 3);
    limits.keeps_values = input.ConsumeBool();
    limits.max_depth = input.ConsumeBool() ? 2 : UINT32_MAX;
    record::ProgramReader reader{std::as_writable_bytes(std::span{memory.get(), 1}), journal,
                                 limits, symbols,
                                 [](std::uint32_t process, auto) { return process; }};
    const auto read_round = [&] {
        const record::Moment begin = now;
        now = {now.cycles + round_length, now.time + round_length};
        reader.read({begin, now}, 0);
        journal.mark_progress(reader.send_before(now.time, true));
    };
    while (input.remaining_bytes() > 0) {
        const auto choice = input.ConsumeIntegral<std::uint8_t>();
        Chunk& chunk = memory->chunks[choice % chunk_count];
        switch (choice / chunk_count % 16) {
        case 0:
            open_chunk(input, *memory, choice % chunk_count);
            break;
        case 1:
            chunk.state = CHUNK_CLOSED;
            break;
        case 2:
            scribble(input, *memory, chunk);
            break;
        case 3:
            read_round();
            break;
        case 4:
            reader.end_process(number(input));
            break;
        case 5:
            ++limits.switches;
            reader.log_open_calls(now.time);
            break;
        default:
            append_record(input, chunk, now.cycles + number(input));
        }
    }
    read_round();
    reader.send_before(INT64_MAX);
    journal.mark_progress(now.time, batch::NoteKind::End);
    return 0;
}
