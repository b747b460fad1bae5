// Questions for the dynamic loader.
#pragma once

#include <stdbool.h>

bool library_is_loaded(const char* soname);

/// Whether this library came by dlopen(). Only a constructor can tell.
bool loaded_by_dlopen(void);

/// Whether no dlopen() or dlclose() is half done. Async-signal-safe.
bool loader_is_consistent(void);

/// Whether dl_iterate_phdr() returns. In a child it never does if, at the fork, another thread was
/// inside it. Call this with signals blocked.
bool loader_is_unlocked(void);
