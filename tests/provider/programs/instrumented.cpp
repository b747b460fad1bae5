// Built with -finstrument-functions. Each function is marked once, so the two traces must agree.
#include <babelcall/call.hpp>

struct Point {
    int x;
};

struct Opaque {};

enum class Side { Left };

template <>
struct babelcall::Renderer<Point> {
    __attribute__((no_instrument_function)) static void render(Writer& out, const Point& point)
    {
        out.text("x=").value(point.x);
    }
};

static void take(int number, double ratio, const char* text, const void* address)
{
    BABELCALL_SCOPE(number, ratio, text, address, babelcall::named("flag", true));
}

static void take_objects(Point point, Opaque opaque, Side side)
{
    const int pair[] = {1, 2};
    BABELCALL_SCOPE(point, opaque, side, pair);
}

static long answer()
{
    return -42;
}

int main()
{
    BABELCALL_SCOPE();
    take(-1, 0.5, "a\n", "");
    take_objects({1}, {}, Side::Left);
    return babelcall::trace("answer", answer, 'c') == -42 ? 0 : 1;
}
