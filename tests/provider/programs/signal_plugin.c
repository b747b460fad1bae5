// The library that signal_host.c loads.
#include <babelcall/call.h>

__attribute__((visibility("default"))) void traced(int number)
{
    BABELCALL_ENTER("%d", number);
}
