#pragma once

#include "events/schemas.hpp"
#include "formats/batch/event.hpp"

namespace babelcall::events {

/// A batch as an event has it, with values of the event's clock for its times.
struct BatchFields : batch::Event {
    std::uint64_t begin_clock = 0;
    std::uint64_t end_clock = 0;
};

template <>
struct Schema<BatchFields> {
    using R = BatchFields;
    using Number = Member<R, std::uint64_t>;
    using Text = Member<R, std::string_view>;
    static constexpr const char* name = batch::event_name;
    static constexpr std::tuple members{
        Number{"version", &R::version, true},
        Number{"pid", &R::pid, true},
        Number{"tid", &R::tid, true},
        Text{"thread_name", &R::thread_name, true},
        Number{"program", &R::program, true},
        Number{"writer", &R::writer, true},
        Number{"first_record", &R::first_record, true},
        Number{"record_count", &R::record_count, true},
        Number{"begin_ticks", &R::begin_ticks, false},
        Number{"begin_clock", &R::begin_clock, true},
        Number{"end_ticks", &R::end_ticks, false},
        Number{"end_clock", &R::end_clock, true},
        Text{"records", &R::records, true},
    };
};

} // namespace babelcall::events
