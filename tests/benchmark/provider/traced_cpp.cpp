#include "add.h"

#include <babelcall/call.hpp>

int add(int a, int b)
{
    const auto body = [&] { return a + b; };
    return babelcall::trace("add", body, a, b);
}
