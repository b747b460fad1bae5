// What the constructor does for each family of hooks.
#pragma once

#pragma GCC visibility push(hidden)

void prepare_function_hooks(void);
void prepare_frame_hooks(void);
void prepare_jump_hooks(void);
void prepare_exception_hooks(void);
/// For --python.
void prepare_python_hooks(void);
/// For --event.
void prepare_lttng_for_forks(void);

/// Only the library for --waits has this.
long pass_on_futex(long word, long operation, long value, long limit, long other, long mask);

#pragma GCC visibility pop
