#include "add.h"

#include <pthread.h>

int add(int a, int b)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return a + b;
}
