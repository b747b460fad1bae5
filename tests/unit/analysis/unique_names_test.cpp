#include <set>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "analysis/unique_names.hpp"
#include "model/frame_table.hpp"

namespace babelcall::analysis {
namespace {

class UniqueNamesTest : public testing::Test {
protected:
    const Function& add(std::string_view name, std::string_view file,
                        model::FrameKind kind = model::FrameKind::Python)
    {
        return catalog.function_of(
            *frames.intern({.function = name, .filename = file, .kind = kind}));
    }

    model::FrameTable frames;
    Catalog catalog;
    UniqueNames labels{catalog};
};

TEST_F(UniqueNamesTest, APathIsAsShortAsTellsNamesakesApart)
{
    const Function& first = add("save", "/srv/a/orders/models.py");
    const Function& second = add("save", "/srv/b/orders/models.py");
    const Function& third = add("save", R"(C:\srv\users\models.py)");
    const Function& other = add("load", "/srv/a/orders/models.py");
    EXPECT_EQ(labels.label_of(first), "save (a/orders/models.py)");
    EXPECT_EQ(labels.label_of(second), "save (b/orders/models.py)");
    EXPECT_EQ(labels.short_label_of(third), R"(save (users\models.py))");
    EXPECT_EQ(labels.label_of(other), "load (models.py)");
    EXPECT_EQ(labels.short_label_of(other), "load");
}

TEST_F(UniqueNamesTest, APackagesOwnFileShowsItsFolder)
{
    EXPECT_EQ(labels.label_of(add("loads", "/usr/lib/json/__init__.py")),
              "loads (json/__init__.py)");
}

RC_GTEST_FIXTURE_PROP(UniqueNamesTest, NoTwoShareALabelEvenIfEachIsAskedForAtOnce, ())
{
    for (int count = *rc::gen::inRange(0, 30); count > 0; --count) {
        const auto file = *rc::gen::container<std::string>(*rc::gen::inRange(0, 5),
                                                           rc::gen::element('a', 'b', '/'));
        labels.label_of(add(*rc::gen::element("f", "", "f (a)"), file,
                            static_cast<model::FrameKind>(*rc::gen::inRange(0, 3))));
    }
    std::set<std::string> seen;
    for (const Function& function : catalog.functions()) {
        RC_ASSERT(seen.insert(labels.label_of(function)).second);
    }
}

} // namespace
} // namespace babelcall::analysis
