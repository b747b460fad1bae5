// add() as Ouroboros wraps it, with Babelcall's runtime.
#include "add.h"

#include <babelcall/ouroboros/ouroboros_runtime.hpp>

int add(int a, int b)
{
    std::ostringstream __ouro_args;
    __ouro_args << _ouro::repr(a) << ", " << _ouro::repr(b);
    _ouro::Scope __ouro("add", __ouro_args.str());
    try {
        return _ouro::capture(__ouro, (a + b));
    } catch (...) {
        __ouro.note();
        throw;
    }
}
