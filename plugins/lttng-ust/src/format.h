#pragma once

#include <stdarg.h>

/// babelcall_format_value() for a va_list.
void format_value(char* value, const char* format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
