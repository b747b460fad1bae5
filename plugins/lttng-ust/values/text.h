// Text for the events' fields. babelcall_copy_value() is defined beside this.
#pragma once

#include <stdint.h>

enum { MAX_CHARACTERS = 200 };

/// Writes a number with no terminator, and returns its end.
char* write_decimal(char* digits, uint64_t number);
