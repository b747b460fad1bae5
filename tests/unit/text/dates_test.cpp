#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/time.hpp"
#include "text/dates.hpp"

namespace babelcall::text {
namespace {

TEST(Time, SecondsAreReadExactlyInEveryWritersForm)
{
    EXPECT_EQ(parse_seconds("0"), 0);
    EXPECT_EQ(parse_seconds("2e-06"), 2'000);
    EXPECT_EQ(parse_seconds("6.8E-5"), 68'000);
    EXPECT_EQ(parse_seconds("99999999.000000001"), 99'999'999'000'000'001);
    EXPECT_EQ(parse_seconds("0.00034599999999999995"), 346'000);
}

TEST(Time, WhatIsNotADurationIsRefused)
{
    for (const char* text : {"", "-1", "1e300", "nan", "inf", "1 s", "99999999999999999999999"}) {
        EXPECT_EQ(parse_seconds(text), std::nullopt) << text;
    }
}

TEST(Time, AnOffsetBeatsTheZone)
{
    const TimeZone tokyo = load_time_zone("Asia/Tokyo");
    EXPECT_EQ(parse_instant("p", "1970-01-02", tokyo), 15 * 3600 * base::ns_per_second);
    EXPECT_EQ(parse_instant("p", "1970-01-01 01:00:00,25+01", tokyo), 250 * base::ns_per_ms);
    EXPECT_THROW(parse_instant("p", "1970-01-01", tokyo), base::Error);
}

TEST(Time, ImpossibleAndAmbiguousDatesAreRefused)
{
    for (const char* text : {"2026-02-29T00:00:00", "2026-13-01T00:00:00", "2026-01-01T24:00:00",
                             "01-02-2026 00:00:00", "2026-01-01T00:00:00 PM", "9999-01-01"}) {
        EXPECT_FALSE(parse_date_time(text)) << text;
    }
}

} // namespace
} // namespace babelcall::text
