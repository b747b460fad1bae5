#include "compiler_flags.hpp"

#include <array>
#include <cstdio>

#include <re2/re2.h>

#include "base/error.hpp"

namespace babelcall::record {

std::string compiler_flags(const std::filesystem::path& stubs)
{
    // As in a makefile, `$CC` may be several words.
    // NOLINTNEXTLINE(cert-env33-c)
    std::FILE* const pipe = ::popen("${CC:-cc} -dM -E -x c /dev/null", "re");
    std::string macros;
    for (std::array<char, 4096> line; pipe && std::fgets(line.data(), line.size(), pipe);) {
        macros += line.data();
    }
    if (!pipe || ::pclose(pipe) != 0) {
        throw base::Error{"the compiler does not run; set CC to one that does"};
    }
    const auto defines = [&](const std::string& macro) {
        return RE2::PartialMatch(macros, "#define " + macro);
    };
    // -minstrument-return came with GCC 9.
    const bool has_return_hook = defines(R"(__GNUC__ (9|\d\d))") && defines("__x86_64__ ") &&
                                 defines("__LP64__ ") && !defines("__clang__ ");
    return has_return_hook && std::filesystem::exists(stubs)
               ? "-g -pg -mfentry -minstrument-return=call -Wl," + stubs.native()
               : "-g -finstrument-functions";
}

} // namespace babelcall::record
