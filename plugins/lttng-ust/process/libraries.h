// Which libraries a process has. These allocate nothing and leave dlerror() alone. Call them from a
// constructor, or while the program has one thread.
#pragma once

#include <stdbool.h>

/// Whether a loaded object is linked with a library of this SONAME.
bool library_is_needed(const char* soname);

/// Whether the user has loaded liblttng-ust-fork. It tells LTTng-UST of every fork, and telling it
/// twice would take its locks twice.
bool lttng_hears_of_forks(void);
