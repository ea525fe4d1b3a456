/* Runs the pattern of allocations that argv[1] names. test_profile.py has the figures of each. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADS = 8, ROUNDS = 20000, MOST_BLOCKS = 200000 };

void *blocks[MOST_BLOCKS];
char initialised[300000] = {1};
static pthread_barrier_t all_threads;

static void make_big(void)
{
    for (int i = 0; i < 10; i++)
        blocks[i] = malloc(100000);
}

static void drop_big(void)
{
    for (int i = 0; i < 7; i++)
        free(blocks[i]);
}

static void make_small(void)
{
    for (int i = 10; i < 60; i++)
        blocks[i] = calloc(3, 10);
}

static void churn(void)
{
    for (int i = 0; i < ROUNDS; i++)
        free(malloc(7));
}

static void *first_size(void)
{
    return malloc(1000);
}

static void *regrow(void *block)
{
    for (size_t size = 2000; size <= 4000; size += 1000)
        block = realloc(block, size);
    return block;
}

static void plain(void)
{
    make_big();
    drop_big();
    make_small();
    churn();
    blocks[60] = regrow(first_size());
}

static void resize(void)
{
    blocks[0] = regrow(first_size());
    if (realloc(blocks[0], (size_t)1 << 62))
        abort();
    free(blocks[0]);
}

static void *worker(void *slot)
{
    churn();
    pthread_barrier_wait(&all_threads);
    *(void **)slot = malloc(1 << 20);
    pthread_barrier_wait(&all_threads);
    free(*(void **)slot);
    return NULL;
}

static void threads(void)
{
    pthread_t started[THREADS];
    pthread_barrier_init(&all_threads, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&started[i], NULL, worker, &blocks[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(started[i], NULL);
}

enum { HELD = 2000, HELD_SIZE = 500 };

static long beyond_first_peak;

/* The threads creep up to the first peak together, and each frees its neighbour's blocks. */
static void *creep(void *argument)
{
    size_t own = (size_t)argument * HELD, next = (own + HELD) % (THREADS * HELD);
    pthread_barrier_wait(&all_threads);
    pthread_barrier_wait(&all_threads);
    churn();
    pthread_barrier_wait(&all_threads);
    for (size_t i = 0; i < HELD; i++)
        blocks[own + i] = malloc(HELD_SIZE + (own + i ? 0 : beyond_first_peak));
    pthread_barrier_wait(&all_threads);
    for (size_t i = 0; i < HELD; i++)
        free(blocks[next + i]);
    return NULL;
}

static void first_peak(void)
{
    pthread_t started[THREADS];
    pthread_barrier_init(&all_threads, NULL, THREADS + 1);
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&started[i], NULL, creep, (void *)i);
    pthread_barrier_wait(&all_threads);
    free(malloc(THREADS * HELD * HELD_SIZE));
    for (int i = 0; i < 3; i++)
        pthread_barrier_wait(&all_threads);
    for (int i = 0; i < THREADS; i++)
        pthread_join(started[i], NULL);
}

static void higher_peak(void)
{
    beyond_first_peak = 1;
    first_peak();
}

static void long_run(void)
{
    for (int i = 0; i < 400; i++) {
        for (int k = 0; k < 100; k++)
            free(malloc(1000));
        if (i == 300)
            make_big();
        if (i == 310)
            drop_big();
        usleep(1000);
    }
}

static void regions(void)
{
    for (int i = 0; i < 1000; i++)
        blocks[i] = memset(malloc(1000), 1, 1000);
    for (int i = 0; i < 1000; i += 2)
        free(blocks[i]);
    /* Between two guards, so that it merges with no other mapping. */
    char *mapping = mmap(NULL, 7 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(mapping + (1 << 20), 5 << 20, PROT_READ | PROT_WRITE);
    madvise(mapping, 7 << 20, MADV_NOHUGEPAGE);
    memset(mapping + (1 << 20), 1, 2 << 20);
}

static long anonymous_bytes(void)
{
    char text[4096] = "";
    int fd = open("/proc/self/smaps_rollup", O_RDONLY);
    if (read(fd, text, sizeof text - 1) <= 0)
        abort();
    close(fd);
    return strtol(strstr(text, "Anonymous:") + strlen("Anonymous:"), NULL, 10) * 1024;
}

/* Prints how much its resident memory has grown at the peak. Its last blocks are never written,
 * and the middle ones are recycled. */
static void mixed(void)
{
    long before = anonymous_bytes();
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < MOST_BLOCKS; i += 1 + (size_t)round) {
            free(blocks[i]);
            blocks[i] = memset(malloc(1 + i % 500 + round), 1, 1 + i % 500);
        }
    }
    for (int i = 0; i < 100; i++) {
        free(blocks[i]);
        blocks[i] = malloc(100000);
    }
    dprintf(STDOUT_FILENO, "%ld\n", anonymous_bytes() - before);
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        free(blocks[i]);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } patterns[] = {{"plain", plain},    {"resize", resize},     {"threads", threads},
                    {"long", long_run},  {"regions", regions},   {"mixed", mixed},
                    {"tie", first_peak}, {"higher", higher_peak}};
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        if (!strcmp(argv[argc - 1], patterns[i].name)) {
            patterns[i].run();
            return 0;
        }
    }
    return 3;
}
