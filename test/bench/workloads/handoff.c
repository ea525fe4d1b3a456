// One thread allocates and another frees, in batches that pass through a pipe.
// usage: handoff BLOCKS
#include "workload.h"
#include <unistd.h>

enum { BATCH = 512 };
static int ends[2];

static void *consume(void *unused)
{
    void *batch[BATCH];
    while (read(ends[0], batch, sizeof batch) == sizeof batch)
        for (int i = 0; i < BATCH; i++)
            free(batch[i]);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t consumer;
    uint64_t random = 1;
    require(argc == 2, "usage: handoff BLOCKS");
    require(pipe(ends) == 0 && pthread_create(&consumer, NULL, consume, NULL) == 0, "no consumer");
    for (long left = atol(argv[1]); left > 0; left -= BATCH) {
        void *batch[BATCH];
        for (int i = 0; i < BATCH; i++)
            batch[i] = malloc(16 + next_random(&random) % 200);
        require(write(ends[1], batch, sizeof batch) == sizeof batch, "the consumer is gone");
    }
    close(ends[1]);
    return pthread_join(consumer, NULL);
}
