#pragma once

#include <stdarg.h>

/// babelcall_format_value() for a va_list. It may read the arguments twice, and starting a second
/// list is much cheaper than va_copy(), which stalls on the stores that started the first.
void format_value(char* value, const char* format, va_list* arguments, va_list* same_arguments);
