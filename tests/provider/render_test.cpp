#include "capture.hpp"

#include <babelcall/call.hpp>

#include <array>
#include <chrono>
#include <filesystem>
#include <forward_list>
#include <iomanip>
#include <iterator>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <sstream>
#include <stdexcept>

using namespace std::string_literals;

namespace shapes {

struct Point {
    int x;
    int y;
};

struct Opaque {};
struct Faulty {};
enum class Color : std::uint8_t { Red, Green };
enum class Side { Left, Right };

enum Suit : char { Hearts };
enum Flag : unsigned char { Bold = 'A' };

struct Money {
    int cents;
};

struct Coin : Money {};

struct Count {
    operator int() const { return 1; }
};

struct Endless {};

std::ostream& operator<<(std::ostream& stream, const Money& money)
{
    BABELCALL_SCOPE(money);
    return stream << money.cents / 100 << '.' << std::setfill('0') << std::setw(2)
                  << money.cents % 100;
}

std::ostream& operator<<(std::ostream& stream, Suit /*suit*/)
{
    return stream << "hearts";
}

std::ostream& operator<<(std::ostream& stream, Side /*side*/)
{
    return stream << "outranked by the renderer";
}

std::ostream& operator<<(std::ostream& stream, const Endless& /*endless*/)
{
    while (stream << 'a') {
    }
    return stream;
}

struct Tree : std::vector<Tree> {};

struct Numbers {
    std::istream& input;

    [[nodiscard]] std::istream_iterator<int> begin() const { return {input}; }
    [[nodiscard]] std::istream_iterator<int> end() const { return {}; }
};

} // namespace shapes

template <>
struct babelcall::Renderer<shapes::Point> {
    static void render(Writer& out, const shapes::Point& point)
    {
        out.text("Point").value(std::pair{point.x, point.y});
    }
};

template <>
struct babelcall::Renderer<shapes::Side> {
    static void render(Writer& out, shapes::Side side)
    {
        out.text(side == shapes::Side::Left ? "left" : "right");
    }
};

template <>
struct babelcall::Renderer<shapes::Faulty> {
    static void render(Writer& /*out*/, const shapes::Faulty& /*faulty*/)
    {
        throw std::runtime_error{"cannot render"};
    }
};

namespace {

class Render : public Capture {
protected:
    template <typename... Arguments>
    std::string args(const Arguments&... arguments)
    {
        BABELCALL_SCOPE(arguments...);
        return entries.back().args;
    }
};

std::string address(const volatile void* pointer)
{
    std::ostringstream text;
    text << "0x" << std::hex << reinterpret_cast<std::uintptr_t>(pointer);
    return text.str();
}

TEST_F(Render, Numbers)
{
    EXPECT_EQ(args(true, false, -7, std::uint8_t{200}, std::int8_t{-3}),
              "true, false, -7, 200, -3");
    EXPECT_EQ(args(INT64_MIN, UINT64_MAX), "-9223372036854775808, 18446744073709551615");
    EXPECT_EQ(args(0.1, 2.5F, 1e300, 0.25L), "0.1, 2.5, 1e+300, 0.25");
    EXPECT_EQ(args(-std::numeric_limits<double>::infinity()), "-inf");
    const volatile int sensor = 3;
    EXPECT_EQ(args(sensor), "3");
}

TEST_F(Render, Strings)
{
    const char* pointer = "pointer";
    EXPECT_EQ(args("literal", pointer, "é"s, std::string_view{}, 'c'),
              R"("literal", "pointer", "é", "", 'c')");
    EXPECT_EQ(args("a\"b\\c\n\t\r", '\''), R"("a\"b\\c\n\t\r", '\'')");
    EXPECT_EQ(args("a\0\xff"s), "\"a�x00�xff\"");
    EXPECT_EQ(args(std::filesystem::path{"/etc/hosts"}), R"("/etc/hosts")");
}

TEST_F(Render, CharacterBuffersAreNotOverrun)
{
    char unterminated[3] = {'a', 'b', 'c'};
    char* output = unterminated;
    EXPECT_EQ(args(unterminated), R"("abc")");
    EXPECT_EQ(args(output), address(output));
}

TEST_F(Render, PointersAreAddresses)
{
    const auto owned = std::make_unique<int>(1);
    const char* no_string = nullptr;
    EXPECT_EQ(args(owned.get()), address(owned.get()));
    EXPECT_EQ(args(owned), address(owned.get()));
    EXPECT_EQ(args(nullptr, no_string, std::shared_ptr<int>{}), "nullptr, nullptr, nullptr");
    EXPECT_EQ(args(address), address(reinterpret_cast<const void*>(&address)));
}

TEST_F(Render, EnumsOptionalsVariantsAndTuples)
{
    const int referenced = 4;
    EXPECT_EQ(args(shapes::Color::Green, std::byte{9}, std::cref(referenced)), "1, 9, 4");
    EXPECT_EQ(args(std::optional{3}, std::optional<int>{}, std::nullopt), "3, nullopt, nullopt");
    EXPECT_EQ(args(std::variant<int, std::string>{"held"}), R"("held")");
    EXPECT_EQ(args(std::tuple{}, std::pair{1, "a"}, std::tuple{1, std::tuple{'b', 2.5}}),
              R"((), (1, "a"), (1, ('b', 2.5)))");
}

TEST_F(Render, Ranges)
{
    const int plain[2][2] = {{1, 2}, {3, 4}};
    EXPECT_EQ(args(plain, std::span{plain[1]}, std::vector<int>{}), "[[1, 2], [3, 4]], [3, 4], []");
    EXPECT_EQ(args(std::forward_list{1, 2}, std::vector{true, false}), "[1, 2], [true, false]");
    EXPECT_EQ(args(std::set{2, 1}, std::map<std::string, int>{{"a", 1}}), R"({1, 2}, {"a": 1})");
}

TEST_F(Render, ContainersAreCutToTenItems)
{
    const std::string ten = repeated("0, ", 9) + "0";
    EXPECT_EQ(args(std::vector<int>(10)), "[" + ten + "]");
    EXPECT_EQ(args(std::vector<int>(11)), "[" + ten + ", …]");
    EXPECT_EQ(args(std::tuple{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}), "(" + ten + ", …)");
}

TEST_F(Render, EachValueIsCutOnItsOwn)
{
    for (const char* character : {"a", "€", "😀"}) {
        const std::string text = repeated(character, 1000);
        const std::string cut = '"' + repeated(character, 199) + "…";
        EXPECT_EQ(args(text, text.c_str(), 5), repeated(cut + ", ", 2) + "5");
    }
    const std::string almost_full = repeated("a", BABELCALL_VALUE_SIZE - 7);
    EXPECT_EQ(args(std::pair{almost_full, 123456789}), "(\"" + repeated("a", 198) + "…");
}

TEST_F(Render, DeepNestingStopsAtTheCut)
{
    shapes::Tree root;
    shapes::Tree* leaf = &root;
    for (int depth = 0; depth < 2000; ++depth) {
        leaf = &leaf->emplace_back();
    }
    EXPECT_EQ(args(root), repeated("[", 200) + "…");
}

TEST_F(Render, SinglePassRangesAreNotConsumed)
{
    std::istringstream input{"1 2 3"};
    EXPECT_EQ(args(shapes::Numbers{input}), "<shapes::Numbers>");
    EXPECT_EQ(input.tellg(), 0);
}

TEST_F(Render, UsersTypes)
{
    EXPECT_EQ(args(shapes::Opaque{}), "<shapes::Opaque>");
    EXPECT_EQ(args(std::vector<shapes::Point>{{1, 2}}, shapes::Side::Right),
              "[Point(1, 2)], right");
}

TEST_F(Render, ATypesOwnOperatorServesWhereItHasNoRenderer)
{
    EXPECT_EQ(args(shapes::Money{1205}, std::vector{shapes::Coin{{5}}}, shapes::Hearts),
              "12.05, [0.05], hearts");
    EXPECT_EQ(args(shapes::Side::Left), "left");
    EXPECT_EQ(args(shapes::Endless{}), repeated("a", 200) + "…");
    EXPECT_EQ(entries.size(), 3U);
}

TEST_F(Render, AConversionIsNoOperator)
{
    EXPECT_EQ(args(shapes::Count{}, shapes::Bold), "<shapes::Count>, 65");
}

TEST_F(Render, DurationsHaveTheirUnits)
{
    using namespace std::chrono_literals;
    using std::chrono::duration;
    EXPECT_EQ(args(1ns, -2us, 250ms, 1.5s, 5min, 6h, std::chrono::days{7}),
              "1ns, -2us, 250ms, 1.5s, 5min, 6h, 7d");
    EXPECT_EQ(args(duration<int, std::ratio<1, 30>>{2}, duration<int, std::ratio<10>>{3}),
              "2[1/30]s, 3[10]s");
}

TEST_F(Render, ErrorCodesHaveTheirMessages)
{
    const auto missing = std::errc::no_such_file_or_directory;
    EXPECT_EQ(args(make_error_code(missing)), "generic:2 (No such file or directory)");
    EXPECT_EQ(args(make_error_condition(missing)), "generic:2 (No such file or directory)");
}

TEST_F(Render, ARendererThatThrowsSpoilsOnlyItsValue)
{
    EXPECT_EQ(args(1, shapes::Faulty{}, 2), "1, <unprintable>, 2");
}

TEST_F(Render, NamedArgumentsGoToKwargs)
{
    EXPECT_EQ(args(1, babelcall::named("retries", 3), 2, babelcall::named("host", "a"s)), "1, 2");
    EXPECT_EQ(entries.back().kwargs, R"(retries=3, host="a")");

    const std::string wide = repeated("😀", 300);
    EXPECT_EQ(args(babelcall::named(wide, wide)), "");
    EXPECT_EQ(entries.back().kwargs, repeated("😀", 200) + "…=\"" + repeated("😀", 199) + "…");
}

} // namespace
