/* Mixes jemalloc's own calls with the standard ones. It loses 100, 9000 and 70 bytes, and 33 more
 * with each plugin that it is given. */
#include "jemalloc.h"
#include "scenario.h"

static void (*volatile const from_table)(void *, int) = dallocx;
static void *volatile *volatile kept;

static NOINLINE void free_in_every_way(void)
{
    free(mallocx(10, 0));
    dallocx(malloc(11), NO_CACHE);
    sdallocx(malloc(12), 12, 0);
    from_table(malloc(13), 0);
    void (*looked_up)(void *, int) = (void (*)(void *, int))dlsym(RTLD_DEFAULT, "dallocx");
    CHECK(looked_up == dallocx);
    looked_up(malloc(14), 0);
}

static NOINLINE void lose_allocated(void)
{
    void *aligned = mallocx(100, ALIGN_4096 | ZEROED);
    CHECK((uintptr_t)aligned % 4096 == 0 && filled(aligned, 0, 100));
    CHECK(!rallocx(aligned, SIZE_MAX / 2, 0) && xallocx(aligned, 1 << 20, 0, 0) < 1 << 20);
}

static NOINLINE void lose_moved(void)
{
    void *moved = rallocx(block(50), 9000, ALIGN_4096);
    CHECK((uintptr_t)moved % 4096 == 0 && filled(moved, 0x11, 50));
}

static NOINLINE void lose_grown(void)
{
    CHECK(xallocx(block(65), 70, 0, 0) == 80);
}

static void *work(void *plugin)
{
    kept = mallocx(sizeof *kept, NO_CACHE);
    put(kept, 20);
    free_in_every_way();
    lose_allocated();
    lose_moved();
    lose_grown();
    if (plugin)
        ((void (*)(void))dlsym(dlopen(plugin, RTLD_NOW), "lose_in_library"))();
    return NULL;
}

int main(int argc, char **argv)
{
    run_thread(work, argc > 1 ? argv[1] : NULL);
    return finish();
}
