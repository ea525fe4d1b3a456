// A death test: realloc aborts on a damaged block, and the handler jumps out. The block is mended
// and kept, with a child. A second thread does the same, and makes no call afterwards.
// expect: direct=77/1 indirect=0/0
// needs: glibc-malloc
#include "scenario.h"

#include <setjmp.h>

static __thread sigjmp_buf escape;
static void **volatile kept[2];

static void jump_out(int signal)
{
    siglongjmp(escape, signal);
}

static NOINLINE void die_in_realloc(int which)
{
    kept[which] = block(200);
    put(kept[which], 300);
    volatile size_t *header = (size_t *)kept[which] - 1;
    size_t intact = *header;
    *header = (size_t)-16;
    if (!sigsetjmp(escape, 1)) {
        USE(realloc(kept[which], 400));
        CHECK(!"reached");
    }
    *header = intact;
}

static void *second(void *unused)
{
    die_in_realloc(1);
    scrub();
    announce();
    for (;;)
        pause();
    return unused;
}

int main(void)
{
    int errors = dup(2);
    CHECK(dup2(open("/dev/null", O_WRONLY), 2) == 2);
    signal(SIGABRT, jump_out);
    start(second, NULL);
    await_ready(1);
    die_in_realloc(0);
    CHECK(dup2(errors, 2) == 2);
    lose_marker();
    return finish();
}
