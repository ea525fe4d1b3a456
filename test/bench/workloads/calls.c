/* Prints the processor time of a pair of calls, for each kind of thing that leakscan records. */
#include <leakscan.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { BATCH = 100, SIZE = 48, MAPPING = 64 << 10 };

static void *volatile things[BATCH];

static void blocks(void)
{
    for (int i = 0; i < BATCH; i++)
        things[i] = malloc(SIZE);
    for (int i = 0; i < BATCH; i++)
        free(things[i]);
}

static void objects(void)
{
    char *carrier = things[0] = malloc((size_t)BATCH * SIZE);
    for (size_t i = 0; i < BATCH; i++)
        leakscan_pool_alloc(things[0], carrier + i * SIZE, SIZE);
    leakscan_pool_reset(carrier);
    free(carrier);
}

static void mappings(void)
{
    for (int i = 0; i < BATCH; i++) {
        things[i] = mmap(NULL, MAPPING, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *(char *)things[i] = 1;
    }
    for (int i = 0; i < BATCH; i++)
        munmap(things[i], MAPPING);
}

static void *end_at_once(void *unused)
{
    return unused;
}

static void threads(void)
{
    pthread_t thread;
    for (int i = 0; i < BATCH; i++)
        if (pthread_create(&thread, NULL, end_at_once, NULL) || pthread_join(thread, NULL))
            exit(1);
}

static void measure(const char *name, void (*batch)(void), int rounds)
{
    clock_t start = clock();
    for (int round = 0; round < rounds; round++)
        batch();
    printf("%s_ns=%.1f\n", name, (double)(clock() - start) / CLOCKS_PER_SEC * 1e9 / rounds / BATCH);
}

int main(void)
{
    measure("block", blocks, 20000);
    measure("object", objects, 20000);
    measure("mapping", mappings, 500);
    measure("thread", threads, 50);
}
