#include <gmock/gmock.h>

#include "names/demangle.hpp"
#include "names/outline.hpp"

namespace babelcall::names {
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

TEST(FunctionName, RustsTwoManglingsLoseTheirHashes)
{
    EXPECT_EQ(function_name("_RNvNtCs1a2b3c4d_4shop4cart5total"), "shop::cart::total");
    EXPECT_EQ(
        function_name(
            "_ZN52_$LT$shop..cart..Cart$u20$as$u20$core..ops..Drop$GT$4drop17h0123456789abcdefE"),
        "<shop::cart::Cart as core::ops::Drop>::drop");
}

TEST(FunctionName, DeepNestingIsRefusedWithoutACrash)
{
    const std::string symbol = "_Z1f" + std::string(16000, 'P') + "i";
    EXPECT_EQ(function_name(symbol), symbol);
}

std::vector<std::string> told_apart(const std::vector<std::string>& symbols)
{
    std::vector<Outline> outlines;
    std::ranges::transform(symbols, std::back_inserter(outlines), Outline::of_symbol);
    Outline::tell_apart(outlines);
    std::vector<std::string> texts(outlines.size());
    std::ranges::transform(outlines, texts.begin(), &Outline::text);
    return texts;
}

// The symbols are GCC's and Clang's.
TEST(Outline, ALoneFunctionHasItsQualifiedName)
{
    EXPECT_THAT(
        told_apart({"_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEED1Ev",
                    "_ZN12_GLOBAL__N_14nameB5cxx11Ev", "_ZZ4mainENKUliE0_clEi",
                    "_ZltIiEbRK3BoxIT_ES4_", "_Z6thriceITkSt8integraliET_S0_", "_Z1av | _Z1bi"}),
        testing::ElementsAre("std::basic_string::~basic_string", "name",
                             "main::{lambda#2}::operator()", "operator<", "thrice", "a | b"));
}

TEST(Outline, OnlyWhatDiffersIsRevealed)
{
    EXPECT_THAT(told_apart({"_Z1fi", "_Z1fd"}), testing::ElementsAre("f(int)", "f(double)"));
    EXPECT_THAT(told_apart({"_ZNSt6vectorIiSaIiEE5beginEv", "_ZNKSt6vectorIiSaIiEE5beginEv",
                            "_ZNSt6vectorIdSaIdEE5beginEv"}),
                testing::ElementsAre("std::vector<int, …>::begin()",
                                     "std::vector<int, …>::begin() const",
                                     "std::vector<double, …>::begin"));
}

} // namespace
} // namespace babelcall::names
