#pragma once

#include <stdarg.h>
#include <stddef.h>

/// babelcall_format_value() for a va_list. It may read the arguments twice, and starting a second
/// list is much cheaper than va_copy(), which stalls on the stores that started the first.
void format_value(char* value, const char* format, va_list* arguments, va_list* same_arguments);

/// The same, but with all of `format`, and cut as by babelcall_copy_text(). `capacity` lies between
/// BABELCALL_WRAPPED_RESULT_SIZE and BABELCALL_VALUE_SIZE.
void format_text(char* text, size_t capacity, const char* format, va_list* arguments,
                 va_list* same_arguments);
