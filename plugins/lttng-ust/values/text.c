#include "values/text.h"

#include <babelcall/detail/abi.h>

#include <string.h>

enum { MAX_DECIMAL_DIGITS = 20, ESCAPE_CHARACTERS = 4, ESCAPE_BYTES = 6 };

static const char cut_mark[] = "\xe2\x80\xa6";
static const char escape_prefix[] = "\xef\xbf\xbdx";

_Static_assert(MAX_CHARACTERS * 4 + sizeof(cut_mark) <= BABELCALL_VALUE_SIZE, "A value must fit");

char* write_decimal(char* digits, uint64_t number)
{
    char* end = digits + 1;
    for (uint64_t power = 10; number >= power && end - digits < MAX_DECIMAL_DIGITS; power *= 10) {
        ++end;
    }
    char* digit = end;
    for (; number >= 10; number /= 100) {
        const unsigned pair = (unsigned)(number % 100);
        *--digit = (char)('0' + pair % 10);
        *--digit = (char)('0' + pair / 10);
    }
    if (digit != digits) {
        *digits = (char)('0' + number);
    }
    return end;
}

/// The size of the UTF-8 character that starts here, or zero for NUL and invalid bytes.
static size_t character_size(const unsigned char* bytes, size_t available)
{
    const unsigned lead = bytes[0];
    if (lead < 0x80) {
        return lead != 0;
    }
    const size_t size = lead < 0xe0 ? 2 : (lead < 0xf0 ? 3 : 4);
    if (lead < 0xc2 || lead > 0xf4 || size > available) {
        return 0;
    }
    // These bounds exclude overlong forms, surrogates and code points past U+10FFFF.
    const unsigned lowest = lead == 0xe0 ? 0xa0 : (lead == 0xf0 ? 0x90 : 0x80);
    const unsigned highest = lead == 0xed ? 0x9f : (lead == 0xf4 ? 0x8f : 0xbf);
    if (bytes[1] < lowest || bytes[1] > highest) {
        return 0;
    }
    for (size_t i = 2; i < size; ++i) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
    }
    return size;
}

static char* write_escape(char* end, unsigned char byte)
{
    static const char digits[] = "0123456789abcdef";
    end = mempcpy(end, escape_prefix, sizeof(escape_prefix) - 1);
    *end++ = digits[byte >> 4];
    *end++ = digits[byte & 0xf];
    return end;
}

/// Copies the leading bytes that need no cleaning, and returns their number.
static inline size_t copy_ascii(char* value, const unsigned char* source, size_t limit)
{
    size_t position = 0;
    for (uint64_t word = 0; position + sizeof(word) <= limit; position += sizeof(word)) {
        memcpy(&word, source + position, sizeof(word));
        // Subtracting one from each byte sets the top bit of a NUL.
        if (((word | (word - 0x0101010101010101U)) & 0x8080808080808080U) != 0) {
            break;
        }
        memcpy(value + position, &word, sizeof(word));
    }
    for (; position < limit && source[position] - 1U < 0x7f; ++position) {
        value[position] = (char)source[position];
    }
    return position;
}

size_t babelcall_copy_value(char* value, const char* bytes, size_t size)
{
    const unsigned char* source = (const unsigned char*)bytes;
    size_t position = copy_ascii(value, source, size < MAX_CHARACTERS ? size : MAX_CHARACTERS);

    char* end = value + position;
    for (size_t characters = position; position < size;) {
        const size_t valid = character_size(source + position, size - position);
        characters += valid > 0 ? 1 : ESCAPE_CHARACTERS;
        if (characters > MAX_CHARACTERS) {
            end = mempcpy(end, cut_mark, sizeof(cut_mark) - 1);
            break;
        }
        if (valid > 0) {
            end = mempcpy(end, source + position, valid);
            position += valid;
        } else {
            end = write_escape(end, source[position++]);
        }
    }
    *end = '\0';
    return (size_t)(end - value);
}

void babelcall_copy_text(char* text, size_t capacity, const char* bytes, size_t size)
{
    const unsigned char* source = (const unsigned char*)bytes;
    size_t position = copy_ascii(text, source, size < capacity ? size : capacity - 1);

    char* end = text + position;
    while (position < size) {
        const size_t valid = character_size(source + position, size - position);
        if ((size_t)(end - text) + (valid > 0 ? valid : ESCAPE_BYTES) >= capacity) {
            break;
        }
        if (valid > 0) {
            end = mempcpy(end, source + position, valid);
            position += valid;
        } else {
            end = write_escape(end, source[position++]);
        }
    }
    *end = '\0';
}
