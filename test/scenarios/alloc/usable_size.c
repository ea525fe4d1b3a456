// The program uses all the room that malloc_usable_size grants and keeps a child in
// the last word of it. Successful calls leave errno alone.
// expect: direct=77/1 indirect=0/0
// needs: glibc-malloc
#include "scenario.h"

static void **volatile kept;

static NOINLINE void use_slack(void)
{
    CHECK(malloc_usable_size(NULL) == 0);
    kept = block(41);
    size_t room = malloc_usable_size(kept);
    CHECK(room >= 41);
    memset(kept, 0, room);
    put(&kept[room / sizeof *kept - 1], 200);
}

static NOINLINE void keep_errno(void)
{
    volatile int *error = &errno;
    for (size_t size = 1; size < 1 << 20; size *= 3) {
        *error = EDOM;
        void *p = realloc(block(size), 2 * size);
        USE(p);
        free(p);
        CHECK(*error == EDOM);
    }
}

int main(void)
{
    keep_errno();
    use_slack();
    lose_marker();
    return finish();
}
