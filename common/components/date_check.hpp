#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "bt2/logger.hpp"
#include "bt2/message.hpp"

namespace babelcall::components {

/// A profile beside other inputs takes its date from its file, which a copy may have changed. Only
/// a sink sees whether that put it among the others.
class DateCheck {
public:
    void note_packet_bound(bt2::Message message);
    void warn(const bt2::Logger& log) const;

private:
    struct Period {
        std::int64_t begin;
        std::int64_t end;
    };

    /// By name.
    std::map<std::string, Period, std::less<>> profiles_;
    std::optional<Period> others_;
};

} // namespace babelcall::components
