// Opens, appends to and closes ./debug.info for each record, as Ouroboros's C runtime does.
#include "add.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static FILE* open_records(void)
{
    FILE* file = fopen("debug.info", "a");
    if (file == NULL) {
        perror("debug.info");
        exit(EXIT_FAILURE);
    }
    return file;
}

static double monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static unsigned random_bits(int count)
{
    return (unsigned)rand() & ((1U << count) - 1);
}

int add(int a, int b)
{
    char id[40];
    snprintf(id, sizeof(id), "%08x-%04x-4%03x-8%03x-%06x%06x", random_bits(31), random_bits(16),
             random_bits(12), random_bits(12), random_bits(24), random_bits(24));
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct tm local;
    char date[32];
    strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%S", localtime_r(&now.tv_sec, &local));

    FILE* file = open_records();
    fprintf(file,
            "{\"p\":\"in\",\"t\":\"%s.%03ld\",\"id\":\"%s\",\"ci\":-1,\"th\":\"%d.%ld\","
            "\"fn\":\"add\",\"a\":\"%d, %d\",\"k\":\"\"}\n",
            date, now.tv_nsec / 1000000, id, (int)getpid(), syscall(SYS_gettid), a, b);
    fclose(file);

    const double start = monotonic_seconds();
    const int sum = a + b;
    const double duration = monotonic_seconds() - start;

    file = open_records();
    fprintf(file, "{\"p\":\"out\",\"id\":\"%s\",\"fn\":\"add\",\"r\":\"%d\",\"d\":%.6f}\n", id, sum,
            duration);
    fclose(file);
    return sum;
}
