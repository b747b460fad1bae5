#include <array>
#include <deque>

#include <fuzzer/FuzzedDataProvider.h>

#include "base/error.hpp"
#include "formats/batch/reader.hpp"
#include "require.hpp"

namespace {

using namespace babelcall;
using test::require;

class Names final : public batch::FunctionNames {
    batch::FunctionSite find(const batch::Event&, const batch::Contents& contents,
                             const batch::Site& site) override
    {
        const batch::Object* const object =
            site.object > 0 ? &contents.objects().at(site.object - 1) : nullptr;
        require(!object || site.address - object->start < object->size, "an object holds it");
        return {&functions_[site.address % functions_.size()]};
    }

    const model::NativeFunction& keep(std::string_view, const model::SourceLocation& place) override
    {
        return functions_[place.line % functions_.size()];
    }

    std::array<model::NativeFunction, 4> functions_{
        {{0, "a"}, {1, "b"}, {2, "c"}, {3, "d", {}, true}}};
};

class Checker final : public model::RecordHandler {
public:
    std::int64_t horizon = 0;

private:
    void on_call_entry(const model::Stamp& stamp, const model::CallEntry& entry) override
    {
        check(stamp, entry.function, entry.args, entry.kwargs, entry.thread, entry.call_id);
    }

    void on_call_exit(const model::Stamp& stamp, const model::CallExit& exit) override
    {
        check(stamp, exit.function, exit.value, exit.thread, exit.call_id);
    }

    void on_function_entry(const model::Stamp& stamp, const model::FunctionEntry& entry) override
    {
        check(stamp, entry.thread);
    }

    void on_function_exit(const model::Stamp& stamp, const model::FunctionExit& exit) override
    {
        check(stamp, exit.thread, exit.value);
    }

    void on_process_start(const model::Stamp& stamp, const model::ProcessStart& start) override
    {
        check(stamp, start.command);
    }

    /// Copying lets the sanitizer see each text.
    template <typename... Texts>
    void check(const model::Stamp& stamp, Texts... texts)
    {
        require(stamp.time <= horizon, "no call comes before its turn");
        (copy_.assign(texts), ...);
    }

    std::string copy_;
};

/// Mostly small, so that batches meet, and now and then extreme.
std::uint64_t number(FuzzedDataProvider& input)
{
    const auto byte = input.ConsumeIntegral<std::uint8_t>();
    return byte < 240 ? byte % 8 : input.ConsumeIntegral<std::uint64_t>();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    FuzzedDataProvider input{data, size};
    const model::Origin origin;
    Names names;
    Checker checker;
    batch::Reader reader{checker, names};
    std::deque<std::string> texts;
    try {
        while (input.remaining_bytes() > 0) {
            batch::Event event{.records = texts.emplace_back(input.ConsumeRandomLengthString())};
            batch::Contents contents;
            event.version = input.ConsumeBool() ? 1 : batch::latest_version;
            contents.parse(event.records, event.version);
            event.record_count = input.ConsumeBool() ? number(input) : contents.records().size();
            for (auto* each : {&event.pid, &event.program, &event.writer, &event.first_record,
                               &event.begin_ticks, &event.end_ticks}) {
                *each = number(input);
            }
            event.begin_time = static_cast<std::int64_t>(number(input));
            event.end_time = static_cast<std::int64_t>(number(input));
            reader.add(origin, event);
            checker.horizon = std::max(checker.horizon, static_cast<std::int64_t>(number(input)));
            reader.play_until(checker.horizon);
        }
        reader.play_until(checker.horizon = INT64_MAX);
        require(reader.waiting_bytes() == 0, "every batch is played");
    } catch (const base::Error& error) {
        require(std::string_view{error.what()}.starts_with("Cannot read the batch"),
                "a fault names its batch");
    }
    return 0;
}
