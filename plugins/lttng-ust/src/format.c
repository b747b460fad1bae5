// vsnprintf() would cost half as much as the tracepoint itself, so the commonest cases are done
// here. Any other goes to vsnprintf() whole.
#include "format.h"

#include "text.h"

#include <babelcall/detail/abi.h>

#include <errno.h>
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
    for (; end < limit && *string != '\0'; ++string) {
        if (!is_ascii(*string)) {
            return NULL;
        }
        *end++ = *string;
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

static void format_any(char* value, const char* format, va_list* arguments)
{
    // More than 200 characters of any width, so text that fills it is cut with the mark.
    char text[BABELCALL_VALUE_SIZE + 1];
    const int saved_errno = errno;
    const int size = vsnprintf(text, sizeof(text), format, *arguments);
    errno = saved_errno;
    if (size < 0) {
        static const char unprintable[] = "<unprintable>";
        memcpy(value, unprintable, sizeof(unprintable));
        return;
    }
    babelcall_copy_value(value, text,
                         size < BABELCALL_VALUE_SIZE ? (size_t)size : BABELCALL_VALUE_SIZE);
}

void format_value(char* value, const char* format, va_list* arguments, va_list* same_arguments)
{
    if (!format_common(value, format + 1, arguments)) {
        format_any(value, format + 1, same_arguments);
    }
}

void babelcall_format_value(char* value, const char* format, ...)
{
    va_list arguments;
    va_list same_arguments;
    va_start(arguments, format);
    va_start(same_arguments, format);
    format_value(value, format, &arguments, &same_arguments);
    va_end(same_arguments);
    va_end(arguments);
}
