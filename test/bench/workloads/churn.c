// Short-lived small blocks from many call paths, 10 to 25 frames deep.
// usage: churn THREADS OPERATIONS_PER_THREAD
#include "workload.h"

enum { SLOTS = 4096, BURST = 16 };

struct worker {
    pthread_t thread;
    long operations;
    uint64_t random, checksum;
    unsigned char *slots[SLOTS];
};

#define SITE(name, smallest, spread)                        \
    static NOINLINE void name(struct worker *w, uint64_t r) \
    {                                                       \
        unsigned char **slot = &w->slots[r % SLOTS];        \
        if (*slot)                                          \
            w->checksum += **slot;                          \
        free(*slot);                                        \
        *slot = malloc((smallest) + (r >> 20) % (spread));  \
        **slot = (unsigned char)r;                          \
    }
SITE(make_token, 8, 24)
SITE(make_node, 32, 32)
SITE(make_string, 16, 112)
SITE(make_buffer, 128, 384)

static NOINLINE void descend(struct worker *w, int depth)
{
    static void (*const sites[])(struct worker *, uint64_t) = {make_token, make_node, make_string,
                                                               make_buffer};
    if (depth > 0) {
        descend(w, depth - 1);
    } else {
        for (int i = 0; i < BURST; i++) {
            uint64_t r = next_random(&w->random);
            sites[r >> 62](w, r);
        }
    }
    USE(0);
}

static void *work(void *arg)
{
    struct worker *w = arg;
    for (long done = 0; done < w->operations; done += BURST)
        descend(w, 6 + (int)(next_random(&w->random) % 16));
    for (int i = 0; i < SLOTS; i++)
        free(w->slots[i]);
    return NULL;
}

int main(int argc, char **argv)
{
    require(argc == 3, "usage: churn THREADS OPERATIONS_PER_THREAD");
    int count = atoi(argv[1]);
    struct worker *workers = calloc((size_t)count, sizeof *workers);
    uint64_t checksum = 0;
    for (int i = 0; i < count; i++) {
        workers[i].operations = atol(argv[2]);
        workers[i].random = 0x9e3779b97f4a7c15U * (uint64_t)(i + 1);
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (int i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        checksum += workers[i].checksum;
    }
    free(workers);
    printf("%llu\n", (unsigned long long)checksum);
}
