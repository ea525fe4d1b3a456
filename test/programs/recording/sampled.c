/* Programs to sample, of which the argument names one. */
#include "scenario.h"

#include <leakscan.h>
#include <stdatomic.h>

#define SITE(name, size)            \
    static NOINLINE void name(void) \
    {                               \
        USE(malloc(size));          \
    }

SITE(lose_small, 24)
SITE(lose_medium, 200)
SITE(lose_large, 5000)
SITE(lose_once, 72)
SITE(lose_later, 120)

static void *volatile list;

static NOINLINE void keep(size_t size)
{
    void **node = block(size);
    *node = list;
    list = node;
}

/* Each turn takes 4,096 bytes, so a fixed distance would always pick the same site. */
static void periodic(void)
{
    for (size_t turn = 0; turn < opaque(4000); turn++) {
        lose_small();
        lose_medium();
        keep(56);
        free(block(4096 - 24 - 200 - 56 - 4));
    }
    for (size_t turn = 0; turn < opaque(200); turn++)
        lose_large();
    lose_once();
}

static void change_rate(void)
{
    for (size_t turn = 0; turn < opaque(100); turn++)
        lose_small();
    CHECK(leakscan_set_sample(0) == 0);
    for (size_t turn = 0; turn < opaque(100); turn++)
        lose_medium();
    CHECK(leakscan_set_sample(1 << 30) == 0);
    for (size_t turn = 0; turn < opaque(100); turn++)
        lose_later();
    CHECK(leakscan_set_sample(SIZE_MAX) == -1 && errno == EINVAL);
}

static NOINLINE void excuse(size_t offset)
{
    void **excused = block(104);
    put(excused, 40);
    leakscan_ignore((char *)excused + offset);
    leakscan_disable();
    lose_medium();
    leakscan_enable();
}

static void excuses(void)
{
    for (size_t turn = 0; turn < opaque(50); turn++)
        excuse(turn % 2 * 50);
    for (size_t round = 0; round < opaque(3); round++) {
        for (size_t turn = 0; turn < opaque(10); turn++)
            lose_small();
        scrub();
        dprintf(1, "%ld ", leakscan_check_new());
    }
}

static atomic_bool finished;

/* It ends with a full cache, which the C library empties without a hook. */
static void *short_life(void *unused)
{
    void *blocks[400];
    for (size_t i = 0; i < 400; i++)
        blocks[i] = realloc(block(1 + i * 2), 1 + i * 7 % 1000);
    for (size_t i = 0; i < 400; i++)
        free(blocks[i]);
    return unused;
}

static void *start_threads(void *unused)
{
    while (!finished) {
        run_thread(short_life, NULL);
        malloc_trim(0);
    }
    return unused;
}

static void busy_threads(void)
{
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++)
        threads[i] = start(start_threads, NULL);
    for (int check = 0; check < 60; check++)
        CHECK(leakscan_check_now() == 0);
    finished = 1;
    for (size_t i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void lose_in_child(void)
{
    for (size_t turn = 0; turn < opaque(10); turn++)
        lose_small();
    CHECK(leakscan_set_sample(4096) == -1 && errno == ENOTSUP);
}

static void fork_among_threads(void)
{
    for (int i = 1; i < 4; i++)
        start(hold_and_park, NULL);
    await_ready(3);
    CHECK(status_of_child(lose_in_child) == 23);
}

static void only_keeps(void)
{
    for (size_t turn = 0; turn < opaque(20000); turn++)
        keep(8 + turn % 300);
}

static void serve(void)
{
    for (char request; read(0, &request, 1) == 1; scrub(), say_ok())
        for (size_t turn = 0; turn < opaque(100); turn++)
            (request == 's' ? lose_small : lose_medium)();
}

int main(int argc, char **argv)
{
#define TEST(name) (strcmp(argv[argc - 1], #name) ? (void)0 : name())
    TEST(periodic);
    TEST(change_rate);
    TEST(excuses);
    TEST(busy_threads);
    TEST(fork_among_threads);
    TEST(only_keeps);
    TEST(serve);
    scrub();
}
