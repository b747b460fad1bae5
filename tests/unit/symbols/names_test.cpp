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

TEST(IsNameOf, AMarksNameFitsItsFunctionAsEitherCompilerSpellsIt)
{
    EXPECT_TRUE(is_name_of("add", "add"));
    EXPECT_TRUE(is_name_of("get", "ns::Box<int>::get(long) const"));
    EXPECT_TRUE(is_name_of("ns::Box<std::pair<A, B> >::get", "ns::Box<int>::get(long)"));
    EXPECT_TRUE(is_name_of("{anonymous}::name", "(anonymous namespace)::name[abi:cxx11]()"));
    EXPECT_TRUE(is_name_of("ns::twice", "long ns::twice<long>(long)"));
    EXPECT_TRUE(is_name_of("Box::operator<<", "Box::operator<<(int)"));
    EXPECT_TRUE(
        is_name_of("main()::<lambda(int)>", "main::{lambda(int)#1}::operator()(int) const"));
}

TEST(IsNameOf, PartsOfNamesAndOfParametersDoNotFit)
{
    EXPECT_FALSE(is_name_of("add", "add_all"));
    EXPECT_FALSE(is_name_of("add", "re_add"));
    EXPECT_FALSE(is_name_of("Box", "Box::~Box()"));
    EXPECT_FALSE(is_name_of("Token", "parse(Token)"));
    EXPECT_FALSE(is_name_of("", "parse(Token)"));
}

} // namespace
} // namespace babelcall::symbols
