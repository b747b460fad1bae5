#include <gtest/gtest.h>

#include "symbols/address_space.hpp"

namespace babelcall::symbols {
namespace {

using enum MapChange::Kind;

MapChange change(MapChange::Kind kind, std::uint64_t start = 0, const char* path = "")
{
    return {.kind = kind, .thread = 1, .mapping = {start, 0x1000, path}};
}

/// Returns whether the list showed a new program.
bool list(AddressSpace& space, std::initializer_list<Mapping> mappings, std::uint64_t thread = 1)
{
    bool is_new = space.apply({.kind = ListStart, .thread = thread});
    for (const Mapping& mapping : mappings) {
        is_new |= space.apply({.kind = Listed, .thread = thread, .mapping = mapping});
    }
    return space.apply({.kind = ListEnd, .thread = thread}) || is_new;
}

std::string path_at(const AddressSpace& space, std::uint64_t address)
{
    const Mapping* const mapping = space.find(address).mapping;
    return mapping ? mapping->path : "none";
}

TEST(AddressSpace, AMappingHoldsItsFirstByteAndNotTheOneAfterItsLast)
{
    AddressSpace space;
    space.apply(change(Loaded, 0x5000, "a.so"));
    EXPECT_EQ(path_at(space, 0x4fff), "none");
    EXPECT_EQ(path_at(space, 0x5000), "a.so");
    EXPECT_EQ(path_at(space, 0x6000), "none");
}

TEST(AddressSpace, ALoadReplacesWhatItOverlaps)
{
    AddressSpace space;
    space.apply(change(Loaded, 0x5000, "a.so"));
    space.apply(change(Loaded, 0x5800, "b.so"));
    EXPECT_EQ(path_at(space, 0x5100), "none");
    EXPECT_EQ(path_at(space, 0x5900), "b.so");
}

TEST(AddressSpace, ARepeatedListIsNoNewProgram)
{
    AddressSpace space;
    EXPECT_FALSE(list(space, {{0x1000, 0x100, "/app"}}));
    EXPECT_FALSE(list(space, {{0x9000, 0x100, "/unannounced.plugin"}, {0x1000, 0x100, "/app"}}));
}

TEST(AddressSpace, AnotherProgramOrAnotherListingThreadIsANewProgram)
{
    AddressSpace space;
    list(space, {{0x1000, 0x100, "/app"}, {0x9000, 0x100, "/libc.so.6"}});
    EXPECT_TRUE(list(space, {{0x2000, 0x100, "/other"}, {0x9000, 0x100, "/libc.so.6"}}));
    EXPECT_EQ(path_at(space, 0x1000), "none");
    EXPECT_TRUE(list(space, {{0x2000, 0x100, "/other"}, {0x9000, 0x100, "/libc.so.6"}}, 2));
}

TEST(AddressSpace, AMappingFromAheadIsFinalOnlyWithItsBuildId)
{
    AddressSpace space;
    MapChange load = change(Loaded, 0x5000, "a.so");
    load.awaits_build_id = true;
    space.foresee(load);
    EXPECT_FALSE(space.find(0x5100).is_final);
    space.foresee({.kind = BuildId, .mapping = {.start = 0x5000, .build_id = "ab"}});
    ASSERT_TRUE(space.find(0x5100).is_final);
    EXPECT_EQ(space.find(0x5100).mapping->build_id, "ab");
}

TEST(AddressSpace, ALibraryWhoseLoadWasOverwrittenIsNotTakenForTheNextInItsPlace)
{
    AddressSpace space;
    space.foresee(change(Unloaded, 0x5000));
    space.foresee(change(Loaded, 0x5000, "b.so"));
    space.foresee(change(Listed, 0x8000, "linked.so"));
    EXPECT_EQ(path_at(space, 0x5100), "none");
    EXPECT_EQ(path_at(space, 0x8100), "linked.so");
}

TEST(AddressSpace, AfterDlcloseAloneOnlyAnotherLibraryInItsPlaceRaisesDoubt)
{
    AddressSpace space;
    space.apply(change(Loaded, 0x5000, "a.so"));
    space.apply(change(Closed, 0x5000));
    EXPECT_EQ(path_at(space, 0x5100), "a.so");
    space.foresee(change(Loaded, 0x5000, "b.so"));
    EXPECT_EQ(path_at(space, 0x5100), "none");
}

} // namespace
} // namespace babelcall::symbols
