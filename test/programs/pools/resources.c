/* Keeps, closes and loses streams, mappings and threads. */
#include "scenario.h"

#include <leakscan.h>

static void *volatile kept[8];
static volatile long ended;

static void *end_at_once(void *unused)
{
    ended = syscall(SYS_gettid);
    return unused;
}

static NOINLINE pthread_t ended_thread(void)
{
    ended = 0;
    pthread_t thread = start(end_at_once, NULL);
    await_gone(&ended);
    return thread;
}

static NOINLINE void keep_all(void)
{
    kept[0] = fopen("/dev/null", "r");
    kept[1] = popen("", "r"); /* NOLINT(cert-env33-c) */
    kept[2] = (char *)map_pages(PAGES) + 100;
    kept[3] = (void *)ended_thread();
    /* One pointer stands for all the pieces of a reservation. */
    char *reserved = kept[4] = map_pages(8UL * PAGES);
    CHECK(munmap(reserved + PAGES, PAGES) == 0);
    CHECK(mmap(reserved + 4UL * PAGES, PAGES, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED);
    put((void **)(reserved + 7UL * PAGES), 10);
    CHECK(mmap(kept[6] = map_pages(8UL * PAGES), PAGES, PROT_READ,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED);
    kept[5] = mmap(NULL, 1UL << 36, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    leakscan_ignore(map_pages(PAGES));
}

static NOINLINE void close_all(void)
{
    CHECK(fclose(fopen("/dev/null", "r")) == 0 && munmap(map_pages(PAGES), PAGES) == 0);
    CHECK(pthread_join(ended_thread(), NULL) == 0 && pthread_detach(ended_thread()) == 0);
    CHECK(syscall(SYS_munmap, map_pages(1UL << 30), 1UL << 30) == 0);
    start(hold_and_park, NULL);
    await_ready(1);
}

static NOINLINE void lose_stream(void)
{
    CHECK(fputs("still flushed\n", fdopen(dup(1), "w")) >= 0);
}

static NOINLINE void lose_pipe(void)
{
    USE(popen("", "r")); /* NOLINT(cert-env33-c) */
}

static NOINLINE void lose_mapping(void)
{
    put(map_pages(1 << 20), 1000);
    NO_TAIL();
}

static NOINLINE void lose_thread(void)
{
    USE(ended_thread());
}

int main(void)
{
    lose_stream();
    lose_pipe();
    keep_all();
    lose_mapping();
    lose_thread();
    close_all();
    scrub();
    leakscan_check_new();
    CHECK(leakscan_check_new() == 0);
    return finish();
}
