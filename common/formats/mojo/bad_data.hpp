#pragma once

#include "base/error.hpp"

namespace babelcall::mojo {

/// The bytes are not a valid profile, or are past a limit. The parser adds file and position.
class BadData : public base::Error {
public:
    using Error::Error;
};

} // namespace babelcall::mojo
