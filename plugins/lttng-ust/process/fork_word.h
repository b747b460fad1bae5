#pragma once

#include <stdbool.h>
#include <stdint.h>

/// Points to a word that is zero in every new child, however that was made: by fork(), _Fork(),
/// clone() or a bare system call. It is never null.
extern uint32_t* fork_word __attribute__((visibility("hidden")));

/// Call this once, before the word is used.
void prepare_fork_word(void);

typedef void ForkHandler(void);
/// As pthread_atfork(). Returns whether it has succeeded.
bool run_at_fork(ForkHandler* before, ForkHandler* in_parent, ForkHandler* in_child);
