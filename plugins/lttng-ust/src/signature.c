#include "signature.h"

#include "text.h"

/// Moves to a conversion's last character. Returns zero for any other than those of ArgumentType.
static unsigned take_type(const char** conversion)
{
    const char* start = *conversion;
    const bool is_size = start[0] == 'z';
    const unsigned longs = start[0] != 'l' ? 0 : 1 + (start[1] == 'l');
    const unsigned width = is_size ? sizeof(size_t) > sizeof(int) : longs;
    *conversion += is_size + longs;
    switch (**conversion) {
    case 'd':
    case 'i':
        return ARGUMENT_INT + 2 * width;
    case 'u':
    case 'x':
        return ARGUMENT_UNSIGNED + 2 * width;
    default:
        return *start == 'p' ? ARGUMENT_POINTER : 0;
    }
}

bool find_signature(const char* format, uint32_t* signature)
{
    *signature = 0;
    size_t longest_text = 0;
    for (unsigned count = 0; *format != '\0'; ++format) {
        if ((unsigned char)*format >= 0x80) {
            return false;
        }
        if (*format != '%' || *++format == '%') {
            // Counting `%%` as two keeps the format itself as short as its text.
            longest_text += *format == '%' ? 2 : 1;
            continue;
        }
        const unsigned type = take_type(&format);
        if (type == 0 || count == MOST_ARGUMENTS) {
            return false;
        }
        *signature |= type << ARGUMENT_BITS * count++;
        longest_text +=
            type <= ARGUMENT_UNSIGNED ? sizeof("2147483648") : sizeof("9223372036854775808");
    }
    return longest_text < MAX_CHARACTERS;
}
