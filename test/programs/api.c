/* Uses the API as its first argument says, and prints what the calls return. */
#include "scenario.h"

#include <leakscan.h>
#include <sanitizer/lsan_interface.h>

static void *volatile kept;

static NOINLINE void repeated(void)
{
    printf("%ld", leakscan_check_now());
    lose(10);
    lose(20);
    printf(" %ld", leakscan_check_new());
    printf(" %ld", leakscan_check_new());
    lose(30);
    printf(" %ld", leakscan_check_new());
    errno = EDOM;
    long all = leakscan_check_now();
    CHECK(errno == EDOM);
    printf(" %ld %d\n", all, __lsan_do_recoverable_leak_check());
}

static NOINLINE void repeated_among_threads(void)
{
    start(hold_and_park, NULL);
    await_ready(1);
    repeated();
}

static NOINLINE void lose_ignored(size_t size, size_t offset)
{
    void **parent = block(size);
    put(&parent[1], 50);
    __lsan_ignore_object((char *)parent + offset);
}

static void *lose_in_thread(void *unused)
{
    lose(11);
    return unused;
}

static NOINLINE void excused(void)
{
    lose_ignored(64, 63);
    lose_ignored(5 << 20, (5 << 20) - 1);
    __lsan_ignore_object((const void *)&kept);
    __lsan_disable();
    leakscan_disable();
    __lsan_enable();
    lose(100);
    CHECK(pthread_join(start(lose_in_thread, NULL), NULL) == 0);
    leakscan_enable();
    lose(7);
    scrub();
    printf("%ld\n", leakscan_check_now());
}

static NOINLINE void registered(void)
{
    char *pages = map_pages(3 << 16);
    put((void **)(pages + (2 << 16)), 40);
    CHECK(munmap(pages + (1 << 16), 1 << 16) == 0);
    __lsan_register_root_region(pages, 3 << 16);
    scrub();
    printf("%ld", leakscan_check_now());
    __lsan_unregister_root_region(pages, 3 << 16);
    printf(" %ld\n", leakscan_check_now());
}

static NOINLINE void fatal(void)
{
    lose(12);
    printf("before\n");
    scrub();
    __lsan_do_leak_check();
    printf("after\n");
}

static NOINLINE void fatal_once(void)
{
    __lsan_do_leak_check();
    lose(12);
    scrub();
    __lsan_do_leak_check();
    printf("after\n");
}

static NOINLINE void saved(void)
{
    lose(12);
    scrub();
    printf("%d", leakscan_save("heap.json"));
    int result = leakscan_save("absent/heap.json");
    printf(" %d %d", result, errno == ENOENT);
    printf(" %ld\n", leakscan_check_new());
}

static NOINLINE void unbalanced(void)
{
    leakscan_enable();
    leakscan_remove_root((const void *)&kept, 8);
    lose(12);
    scrub();
    printf("%ld\n", leakscan_check_now());
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*use)(void);
    } uses[] = {{"repeated", repeated}, {"repeated_among_threads", repeated_among_threads},
                {"excused", excused},   {"registered", registered},
                {"fatal", fatal},       {"fatal_once", fatal_once},
                {"saved", saved},       {"unbalanced", unbalanced}};
    for (size_t i = 0; argc > 1 && i < sizeof uses / sizeof *uses; i++)
        if (!strcmp(argv[1], uses[i].name))
            uses[i].use();
    return 0;
}
