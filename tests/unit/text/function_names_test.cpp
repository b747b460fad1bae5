#include <gtest/gtest.h>

#include "text/function_names.hpp"

namespace babelcall::text {
namespace {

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

TEST(IsNameOf, ScopesThatOnlyOneCompilerSpellsDoNotMatter)
{
    EXPECT_TRUE(
        is_name_of("(anonymous namespace)::Cache::get", "(anonymous namespace)::Cache::get()"));
    EXPECT_TRUE(is_name_of("lib::Cache::get", "lib::v2::Cache::get(int)"));
    EXPECT_TRUE(is_name_of("S::f() const::Local::g", "S::f() const::Local::g()"));
    EXPECT_TRUE(
        is_name_of("main()::(anonymous class)::operator()", "main::$_0::operator()() const"));
    EXPECT_TRUE(is_name_of("Box<T>::operator bool", "Box<int>::operator bool() const"));
    EXPECT_TRUE(is_name_of("Db::get", "Cache::get(int) | Db::get(int)"));
}

TEST(IsNameOf, AMethodOfAnotherClassDoesNotFit)
{
    EXPECT_FALSE(is_name_of("Db::get", "Cache::get(int)"));
    EXPECT_FALSE(is_name_of("Db::get", "get(Db&)"));
    EXPECT_FALSE(is_name_of("Db::get", "Cache<Db>::get(int)"));
    EXPECT_FALSE(is_name_of("Db::get", "Db::Row Cache::get<int>(int)"));
    EXPECT_FALSE(is_name_of("a::Cache::get", "b::Cache::get()"));
    EXPECT_FALSE(is_name_of("Db::operator[]", "Cache::operator[](int)"));
    EXPECT_FALSE(is_name_of("load()::<lambda()>", "save()::{lambda()#1}::operator()() const"));
}

} // namespace
} // namespace babelcall::text
