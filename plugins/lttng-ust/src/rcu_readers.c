#include "rcu_readers.h"

// For the layout of a reader, which LTTng-UST's inline functions make a part of its ABI.
#define _LGPL_SOURCE
#include <lttng/urcu/urcu-ust.h>

static pthread_t forking_thread;
static struct lttng_ust_urcu_reader* forking_reader;

void forget_parents_readers(void)
{
    // The first also releases two locks, and the second takes them again.
    lttng_ust_urcu_after_fork_child();
    lttng_ust_urcu_before_fork();
    forking_thread = pthread_self();
    forking_reader = URCU_TLS(lttng_ust_urcu_reader);
}

bool keep_live_readers(void)
{
    const struct lttng_ust_urcu_reader* own = URCU_TLS(lttng_ust_urcu_reader);
    if (forking_reader == own ||
        (forking_reader != NULL && !pthread_equal(forking_reader->tid, forking_thread))) {
        forking_reader = NULL;
    }
    // One node of the ring is its head.
    int other_readers = -1;
    for (const struct cds_list_head* node = own->node.next; node != &own->node; node = node->next) {
        ++other_readers;
    }
    if (other_readers > (forking_reader != NULL ? 1 : 0)) {
        return false;
    }
    if (forking_reader != NULL) {
        forking_reader->tid = pthread_self();
    }
    return true;
}

void restore_live_readers(void)
{
    lttng_ust_urcu_before_fork();
    if (forking_reader != NULL && pthread_equal(forking_reader->tid, pthread_self())) {
        forking_reader->tid = forking_thread;
    }
    lttng_ust_urcu_after_fork_parent();
}
