#include "process/fork_word.h"

#include <pthread.h>
#include <sys/mman.h>

static uint32_t ordinary_word;
uint32_t* fork_word = &ordinary_word;

static void clear_word(void)
{
    *fork_word = 0;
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
    pthread_atfork(NULL, NULL, clear_word);
}
