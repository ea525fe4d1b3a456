/* Uses pools in the way that its first argument names, with memory that its second names. */
#include "scenario.h"

#include <leakscan.h>

enum { ROOM = 65536, FIRST = 64 };

static char *volatile carrier;
static size_t used = FIRST;
static void *volatile kept[4];
static const char pool;

static NOINLINE void *take_from(const void *owner, size_t size)
{
    char *object = carrier + used;
    used += size;
    leakscan_pool_alloc(owner, object, size);
    NO_TAIL();
    return object;
}

static void *take(size_t size)
{
    return take_from(&pool, size);
}

/* A lost object with its text; a kept one with its text and another object. */
static void lose_one(void)
{
    void **head = kept[0] = take(24);
    head[0] = take(32);
    put(&head[1], 300);
    put(take(48), 100);
}

static void lose_cycle(void)
{
    void **a = take(16), **b = take(16);
    *a = b;
    *b = a;
}

/* Neither the carrier's own words nor an object that was given back keep anything. */
static void only_carrier_points(void)
{
    *(void **)carrier = take(40);
    void *returned = take(16);
    put(returned, 200);
    leakscan_pool_free(&pool, returned);
}

static void reset_with_text(void)
{
    put(take(16), 200);
    leakscan_pool_reset(&pool);
}

static void reset_one_of_two(void)
{
    USE(take_from(&used, 24));
    USE(take(40));
    leakscan_pool_reset(&used);
}

static void header_keeps_blocks(void)
{
    put((void **)carrier, 500);
    kept[0] = take(16);
    carrier = NULL;
}

/* The second carrier has no live object, and only a given-back object of the first leads to it. */
static void free_list_keeps_carrier(void)
{
    void **first = take(16);
    kept[0] = take(16);
    carrier = block(ROOM);
    void *second = take(16);
    leakscan_pool_free(&pool, first);
    leakscan_pool_free(&pool, second);
    *first = second;
    carrier = NULL;
}

static void unaligned(void)
{
    kept[0] = take(13);
    USE(take(21));
    kept[1] = take(3);
    kept[2] = take(1);
    used += 20;
    USE(take(0));
}

static void nested(void)
{
    char *outer = kept[0] = take(1024);
    put((void **)outer, 70);
    leakscan_pool_alloc(outer, outer + 64, 32);
    leakscan_pool_alloc(outer, kept[1] = outer + 128, 16);
}

/* Its objects end with a carrier, also when the next block has the same address. */
static void carrier_is_freed(void)
{
    USE(take(48));
    free(carrier);
    carrier = block(ROOM);
    put((void **)(carrier + FIRST), 90);
}

/* The block next to it shares a page with it, and keeps its own objects. */
static void carrier_is_moved(void)
{
    char *neighbour = block(256);
    used = ROOM - 48;
    USE(take(48));
    leakscan_pool_alloc(&pool, neighbour + FIRST, 40);
    kept[0] = realloc(carrier, ROOM + 4096);
    carrier = block(ROOM);
    put((void **)(carrier + ROOM - 48), 90);
}

static void carrier_is_unmapped(void)
{
    USE(take(48));
    CHECK(munmap(carrier, ROOM) == 0);
    carrier = map_pages(ROOM);
    put((void **)(carrier + FIRST), 90);
}

static void empty_carrier_is_lost(void)
{
    leakscan_pool_free(&pool, take(16));
    carrier = NULL;
}

static NOINLINE void lose_excused(void)
{
    leakscan_ignore((char *)take(64) + 9);
    leakscan_disable();
    USE(take(32));
    leakscan_enable();
    USE(take(8));
}

static void ignored_and_reported(void)
{
    lose_excused();
    scrub();
    CHECK(leakscan_check_new() == 1);
    CHECK(leakscan_check_new() == 0);
}

static void misuse(void)
{
    for (int i = 0; i < 3; i++) {
        leakscan_pool_alloc(&pool, kept[0] = carrier + FIRST, 16);
        leakscan_pool_alloc(&pool, (void *)4096, 16);
        leakscan_pool_alloc(&pool, carrier, SIZE_MAX);
        leakscan_pool_free(&pool, carrier + 512);
        leakscan_pool_reset(NULL);
    }
}

static void *churn(void *last)
{
    for (int round = 0; round < 200; round++) {
        char *own = block(4096);
        for (size_t at = 64; at < 4096; at += 64)
            leakscan_pool_alloc(own, own + at, 24);
        leakscan_pool_free(own, own + 64);
        leakscan_pool_reset(own);
        if (round == 199)
            leakscan_pool_alloc(own, own + 64, 10);
        else
            free(own);
    }
    return last;
}

static void threads(void)
{
    pthread_t workers[4];
    for (int i = 0; i < 4; i++)
        workers[i] = start(churn, NULL);
    CHECK(leakscan_check_now() >= 0);
    for (int i = 0; i < 4; i++)
        CHECK(pthread_join(workers[i], NULL) == 0);
}

static NOINLINE void find_memory(const char *kind)
{
    static char variable[ROOM] __attribute__((aligned(16)));
    if (!strcmp(kind, "block"))
        carrier = calloc(1, ROOM);
    else if (!strcmp(kind, "large"))
        carrier = malloc(ROOM << 6);
    else if (!strcmp(kind, "mapping"))
        carrier = map_pages(ROOM);
    else if (!strcmp(kind, "raw"))
        carrier = (char *)syscall(SYS_mmap, 0, ROOM, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    else
        carrier = variable;
}

int main(int argc, char **argv)
{
#define WAY(function)       \
    {                       \
#function, function \
    }
    static const struct {
        const char *name;
        void (*volatile run)(void);
    } ways[] = {WAY(lose_one),
                WAY(lose_cycle),
                WAY(only_carrier_points),
                WAY(reset_with_text),
                WAY(reset_one_of_two),
                WAY(header_keeps_blocks),
                WAY(free_list_keeps_carrier),
                WAY(unaligned),
                WAY(nested),
                WAY(carrier_is_freed),
                WAY(carrier_is_moved),
                WAY(carrier_is_unmapped),
                WAY(empty_carrier_is_lost),
                WAY(ignored_and_reported),
                WAY(misuse),
                WAY(threads)};
    CHECK(argc == 3);
    find_memory(argv[2]);
    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++)
        if (!strcmp(argv[1], ways[i].name))
            ways[i].run();
    return finish();
}
