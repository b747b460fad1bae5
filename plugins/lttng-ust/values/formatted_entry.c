// The entries whose arguments have a format. Whichever library this is part of has its own
// babelcall_enter().
#include "values/format.h"

#include <babelcall/detail/abi.h>

void babelcall_enter_formatted(struct BabelcallCall* call, const char* function,
                               size_t function_size, const char* format, ...)
{
    char args[BABELCALL_VALUE_SIZE];
    va_list arguments;
    va_list same_arguments;
    va_start(arguments, format);
    va_start(same_arguments, format);
    format_value(args, format, &arguments, &same_arguments);
    va_end(same_arguments);
    va_end(arguments);
    babelcall_enter(call, function, function_size, args, "");
}

void babelcall_enter_wrapped(struct BabelcallCall* call, const char* function, size_t function_size,
                             const char* format, ...)
{
    char args[512];
    va_list arguments;
    va_list same_arguments;
    va_start(arguments, format);
    va_start(same_arguments, format);
    format_text(args, sizeof(args), format, &arguments, &same_arguments);
    va_end(same_arguments);
    va_end(arguments);
    babelcall_enter(call, function, function_size, args, "");
}
