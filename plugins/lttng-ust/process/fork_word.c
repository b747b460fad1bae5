#include "process/fork_word.h"

#include <stddef.h>
#include <sys/mman.h>

// glibc's pthread_atfork() is a stub that needs this function, for which musl would refuse the
// whole library. Ours are never unloaded, so they pass no handle.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((weak)) int __register_atfork(ForkHandler*, ForkHandler*, ForkHandler*,
                                            void* library);

static uint32_t ordinary_word;
uint32_t* fork_word = &ordinary_word;

static void clear_word(void)
{
    *fork_word = 0;
}

bool run_at_fork(ForkHandler* before, ForkHandler* in_parent, ForkHandler* in_child)
{
    return __register_atfork != NULL && __register_atfork(before, in_parent, in_child, NULL) == 0;
}

void prepare_fork_word(void)
{
    void* page =
        mmap(NULL, sizeof(*fork_word), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED) {
        madvise(page, sizeof(*fork_word), MADV_WIPEONFORK);
        fork_word = page;
    }
    // qemu-user accepts that advice, and ignores it.
    run_at_fork(NULL, NULL, clear_word);
}
