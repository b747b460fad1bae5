// The arguments of a format that a reader of batches can apply.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// A signature has one in each three bits, from the lowest, and then zeros.
enum ArgumentType {
    ARGUMENT_INT = 1,
    ARGUMENT_UNSIGNED,
    ARGUMENT_LONG,
    ARGUMENT_UNSIGNED_LONG,
    ARGUMENT_LONG_LONG,
    ARGUMENT_UNSIGNED_LONG_LONG,
    ARGUMENT_POINTER,
};

enum { ARGUMENT_BITS = 3, MOST_ARGUMENTS = 10 };

/// Fails unless the format has only integers and pointers, and always gives short ASCII.
bool find_signature(const char* format, uint32_t* signature);
