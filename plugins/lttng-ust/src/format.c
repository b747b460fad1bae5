// vsnprintf() would cost half as much as the tracepoint itself, so the commonest conversions are
// done here. A format with any other goes to vsnprintf() whole.
#include "format.h"

#include "text.h"

#include <babelcall/detail/abi.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>

// More than 200 characters of any width, so text that fills it is cut with the mark.
enum { CAPACITY = BABELCALL_VALUE_SIZE };

enum Width { WIDTH_INT, WIDTH_LONG, WIDTH_LONG_LONG, WIDTH_SIZE };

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

static char* write_signed(char* end, enum Width width, va_list* arguments)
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
    return mempcpy(end, string, strnlen(string, (size_t)(limit - end)));
}

/// Returns the length, which may pass CAPACITY by one number, or -1 for a format it does not know.
static ptrdiff_t format_common(char* text, const char* format, va_list* arguments)
{
    const char* const limit = text + CAPACITY;
    char* end = text;
    for (; *format != '\0' && end < limit; ++format) {
        if (*format != '%' || *++format == '%') {
            *end++ = *format;
            continue;
        }
        const enum Width width = take_width(&format);
        if (*format == 'd' || *format == 'i') {
            end = write_signed(end, width, arguments);
        } else if (*format == 'u') {
            end = write_unsigned(end, width, arguments);
        } else if (*format == 's' && width == WIDTH_INT) {
            end = write_string(end, limit, va_arg(*arguments, const char*));
        } else {
            return -1;
        }
    }
    return end - text;
}

void format_value(char* value, const char* format, va_list arguments)
{
    ++format;
    char text[CAPACITY + 1 + MAX_DECIMAL_DIGITS];
    va_list copy;
    va_copy(copy, arguments);
    ptrdiff_t size = format_common(text, format, &copy);
    va_end(copy);

    if (size < 0) {
        const int saved_errno = errno;
        size = vsnprintf(text, CAPACITY + 1, format, arguments);
        errno = saved_errno;
    }
    if (size < 0) {
        static const char unprintable[] = "<unprintable>";
        memcpy(value, unprintable, sizeof(unprintable));
        return;
    }
    babelcall_copy_value(value, text, size < CAPACITY ? (size_t)size : CAPACITY);
}

void babelcall_format_value(char* value, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_value(value, format, arguments);
    va_end(arguments);
}
