#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/mojo/records.hpp"
#include "io/input.hpp"

namespace babelcall::mojo {

/// Turns one encoding of a profile, binary or text, into records.
class ProfileParser {
public:
    virtual ~ProfileParser() = default;

    /// Gives Data, Quiet or End. Every record before a failure is given before it is thrown.
    virtual io::ReadStatus advance() = 0;
    virtual const Record& current() const = 0;
    /// Of the current record, from the start of the recording.
    virtual std::int64_t elapsed_us() const = 0;

    /// The MOJO version that the records are like. Known from the first record on.
    virtual int version() const = 0;
    virtual std::vector<std::string> warnings() const = 0;
};

} // namespace babelcall::mojo
