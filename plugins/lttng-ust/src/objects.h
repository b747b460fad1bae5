// Finds the program or library that holds an address, without a lock or an allocation.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct Object {
    uintptr_t start;
    uintptr_t size;
    /// Whether its symbols count from `start`.
    bool is_relocated;
    /// As the loader has it: empty for the program, and perhaps relative.
    const char* name;
    /// Where its first mapping ends.
    uintptr_t head_end;
    const unsigned char* build_id;
    size_t build_id_size;
};

bool find_object(const void* address, struct Object* object);

/// Writes the absolute path, if it can be found, with no terminator. Returns its size.
size_t write_object_path(char* path, size_t capacity, const struct Object* object);

/// Whether the address is in a read-only part of the program itself, which nothing can replace.
bool is_constant(const void* address);
