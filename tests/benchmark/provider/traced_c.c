#include "add.h"

#include <babelcall/call.h>

int add(int a, int b)
{
    BABELCALL_ENTER("%d, %d", a, b);
    const int sum = a + b;
    BABELCALL_RESULT("%d", sum);
    return sum;
}
