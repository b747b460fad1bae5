// add() as Ouroboros wraps it, with Babelcall's runtime.
#include "add.h"

#include <babelcall/ouroboros/ouroboros_runtime.h>

int add(int a, int b)
{
    struct _ouro_call __ouro __attribute__((cleanup(_ouro_emit)));
    int __ouro_result;
    _ouro_enter(&__ouro, "add", "%d, %d", a, b);
    return (__ouro_result = (a + b), _ouro_set_result(&__ouro, "%d", __ouro_result), __ouro_result);
}
