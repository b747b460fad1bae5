#pragma once

#include <fstream>
#include <iterator>
#include <string>

namespace babelcall::test {

inline std::string read_recording(const std::string& name)
{
    std::ifstream file{BABELCALL_TEST_DATA "/" + name, std::ios::binary};
    file.exceptions(std::ios::failbit);
    return {std::istreambuf_iterator<char>{file}, {}};
}

} // namespace babelcall::test
