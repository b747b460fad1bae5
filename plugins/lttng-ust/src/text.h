// Text for the events' fields. babelcall_copy_value() is defined beside this.
#pragma once

#include <stdint.h>

enum { MAX_DECIMAL_DIGITS = 20 };

/// Writes a number with no terminator, and returns its end.
char* write_decimal(char* digits, uint64_t number);
