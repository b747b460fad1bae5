#include <gtest/gtest.h>

#include "symbols/names.hpp"

namespace babelcall::symbols {
namespace {

TEST(FunctionName, OnlyMangledNamesAreDemangled)
{
    EXPECT_EQ(function_name("_ZN2ns1S1mEd"), "ns::S::m(double)");
    EXPECT_EQ(function_name("f"), "f");
    EXPECT_EQ(function_name("_Znonsense"), "_Znonsense");
}

TEST(FunctionName, VersionsAndLinkersSuffixesGo)
{
    EXPECT_EQ(function_name("memcpy@@GLIBC_2.14"), "memcpy");
    EXPECT_EQ(function_name("_ZL2cpii.lto_priv.0"), "cp(int, int)");
}

} // namespace
} // namespace babelcall::symbols
