/* Has only Valgrind's annotations. Each lose_ function loses an object of the size in its name. */
#include "scenario.h"

#include <valgrind/memcheck.h>

static char *volatile memory;
static void *volatile kept;

static NOINLINE void lose_10_malloclike(void)
{
    VALGRIND_MALLOCLIKE_BLOCK(memory + 64, 16, 0, 0);
    VALGRIND_FREELIKE_BLOCK(memory + 64, 0);
    VALGRIND_MALLOCLIKE_BLOCK(memory + 128, 30, 0, 0);
    VALGRIND_RESIZEINPLACE_BLOCK(memory + 128, 30, 10, 0);
}

static NOINLINE void lose_20_after_trim(void)
{
    char *pool = memory + 1024;
    VALGRIND_CREATE_MEMPOOL(pool, 0, 0);
    VALGRIND_MEMPOOL_ALLOC(pool, pool + 64, 100);
    VALGRIND_MEMPOOL_ALLOC(pool, pool + 256, 100);
    VALGRIND_MEMPOOL_TRIM(pool, pool, 84);
}

static NOINLINE void lose_40_after_move(void)
{
    char *pool = memory + 2048, *moved = pool + 8;
    int calls = 0;
    VALGRIND_CREATE_MEMPOOL(pool, 0, 0);
    VALGRIND_MEMPOOL_ALLOC(pool, pool + 64, ++calls);
    VALGRIND_MEMPOOL_ALLOC(pool, kept = pool + 128, 8);
    VALGRIND_MOVE_MEMPOOL(pool, moved);
    VALGRIND_MEMPOOL_CHANGE(moved, pool + 64, pool + 256, 40);
    CHECK(calls == 1 && !VALGRIND_MEMPOOL_EXISTS(pool));
    CHECK(VALGRIND_MEMPOOL_EXISTS(moved) == (getenv("LEAKSCAN_REPORT") != NULL));
}

static NOINLINE void free_in_bulk(void)
{
    char *pool = memory + 4096;
    VALGRIND_CREATE_MEMPOOL_EXT(pool, 0, 0, VALGRIND_MEMPOOL_METAPOOL | VALGRIND_MEMPOOL_AUTO_FREE);
    for (char *chunk = pool + 1024; chunk < pool + 3072; chunk += 1024) {
        VALGRIND_MEMPOOL_ALLOC(pool, chunk, 1024);
        VALGRIND_MALLOCLIKE_BLOCK(chunk + 64, 80, 0, 0);
    }
    VALGRIND_MEMPOOL_FREE(pool, pool + 1024);
    VALGRIND_DESTROY_MEMPOOL(pool);
    CHECK(!VALGRIND_MEMPOOL_EXISTS(pool));
}

int main(void)
{
    memory = map_pages(PAGES);
    USE(VALGRIND_MAKE_MEM_UNDEFINED(memory, PAGES));
    lose_10_malloclike();
    lose_20_after_trim();
    lose_40_after_move();
    free_in_bulk();
    return finish();
}
