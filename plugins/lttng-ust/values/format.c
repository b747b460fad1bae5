// vsnprintf() would cost half as much as the tracepoint itself, so the commonest cases are done
// here. Any other goes to vsnprintf() whole.
#include "values/format.h"

#include "values/text.h"

#include <babelcall/detail/abi.h>

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>

enum Width { WIDTH_INT, WIDTH_LONG, WIDTH_LONG_LONG, WIDTH_SIZE };

static bool is_ascii(char byte)
{
    return (unsigned char)byte < 0x80;
}

static enum Width take_width(const char** format)
{
    if (**format == 'z') {
        ++*format;
        return WIDTH_SIZE;
    }
    if (**format != 'l') {
        return WIDTH_INT;
    }
    if (*++*format != 'l') {
        return WIDTH_LONG;
    }
    ++*format;
    return WIDTH_LONG_LONG;
}

static inline char* write_signed(char* end, enum Width width, va_list* arguments)
{
    const int64_t number = width == WIDTH_INT    ? va_arg(*arguments, int)
                           : width == WIDTH_SIZE ? va_arg(*arguments, ssize_t)
                           : width == WIDTH_LONG ? (int64_t)va_arg(*arguments, long)
                                                 : va_arg(*arguments, long long);
    if (number >= 0) {
        return write_decimal(end, (uint64_t)number);
    }
    *end = '-';
    return write_decimal(end + 1, 0 - (uint64_t)number);
}

static char* write_unsigned(char* end, enum Width width, va_list* arguments)
{
    return write_decimal(end, width == WIDTH_INT    ? va_arg(*arguments, unsigned)
                              : width == WIDTH_SIZE ? va_arg(*arguments, size_t)
                              : width == WIDTH_LONG ? (uint64_t)va_arg(*arguments, unsigned long)
                                                    : va_arg(*arguments, unsigned long long));
}

static char* write_string(char* end, const char* limit, const char* string)
{
    if (string == NULL) {
        string = "(null)";
    }
    for (; end < limit && *string != '\0'; ++string) {
        if (!is_ascii(*string)) {
            return NULL;
        }
        *end++ = *string;
    }
    return end;
}

/// As glibc writes it.
static char* write_pointer(char* end, const void* pointer)
{
    const uintptr_t address = (uintptr_t)pointer;
    if (address == 0) {
        return stpcpy(end, "(nil)");
    }
    end = stpcpy(end, "0x");
    for (int shift = (63 - __builtin_clzll(address)) / 4 * 4; shift >= 0; shift -= 4) {
        *end++ = "0123456789abcdef"[address >> shift & 0xf];
    }
    return end;
}

/// Succeeds if it knows every conversion and the text is short ASCII, which needs no cleaning.
static bool format_common(char* value, const char* format, va_list* arguments)
{
    const char* const limit = value + MAX_CHARACTERS;
    char* end = value;
    for (; *format != '\0'; ++format) {
        if (!is_ascii(*format)) {
            return false;
        }
        if (*format != '%' || *++format == '%') {
            *end++ = *format;
        } else {
            const enum Width width = take_width(&format);
            if (*format == 'd' || *format == 'i') {
                end = write_signed(end, width, arguments);
            } else if (*format == 'u') {
                end = write_unsigned(end, width, arguments);
            } else if (*format == 's' && width == WIDTH_INT) {
                end = write_string(end, limit, va_arg(*arguments, const char*));
            } else if (*format == 'p' && width == WIDTH_INT) {
                end = write_pointer(end, va_arg(*arguments, const void*));
            } else {
                return false;
            }
        }
        if (end == NULL || end >= limit) {
            return false;
        }
    }
    *end = '\0';
    return true;
}

/// Longer than any value or text, so what fills it will be cut.
enum { RAW_SIZE = BABELCALL_VALUE_SIZE + 1 };

static size_t format_any(char* raw, const char* format, va_list* arguments)
{
    const int saved_errno = errno;
    const int size = vsnprintf(raw, RAW_SIZE, format, *arguments);
    errno = saved_errno;
    if (size < 0) {
        return (size_t)(stpcpy(raw, "<unprintable>") - raw);
    }
    return size < RAW_SIZE ? (size_t)size : RAW_SIZE - 1;
}

void format_value(char* value, const char* format, va_list* arguments, va_list* same_arguments)
{
    if (!format_common(value, format + 1, arguments)) {
        char raw[RAW_SIZE];
        babelcall_copy_value(value, raw, format_any(raw, format + 1, same_arguments));
    }
}

// format_common() may write a number that starts just before its limit.
_Static_assert(MAX_CHARACTERS + sizeof("-9223372036854775808") <= BABELCALL_WRAPPED_RESULT_SIZE,
               "The shortest text must hold the common cases");

void format_text(char* text, size_t capacity, const char* format, va_list* arguments,
                 va_list* same_arguments)
{
    if (!format_common(text, format, arguments)) {
        char raw[RAW_SIZE];
        babelcall_copy_text(text, capacity, raw, format_any(raw, format, same_arguments));
    }
}

/// The commonest result by far.
static bool is_one_int(const char* format)
{
    return format[0] == '%' && format[1] == 'd' && format[2] == '\0';
}

void babelcall_format_value(char* value, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (is_one_int(format + 1)) {
        *write_signed(value, WIDTH_INT, &arguments) = '\0';
    } else {
        va_list same_arguments;
        va_start(same_arguments, format);
        format_value(value, format, &arguments, &same_arguments);
        va_end(same_arguments);
    }
    va_end(arguments);
}

void babelcall_format_wrapped_result(char* result, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (is_one_int(format)) {
        *write_signed(result, WIDTH_INT, &arguments) = '\0';
    } else {
        va_list same_arguments;
        va_start(same_arguments, format);
        format_text(result, BABELCALL_WRAPPED_RESULT_SIZE, format, &arguments, &same_arguments);
        va_end(same_arguments);
    }
    va_end(arguments);
}
