// Shared memory that is too large to be saved for a copy of the process. A thread keeps moving the
// only pointer to a block between two of its pages and a variable, and leaves no trace behind.
// expect: direct=77/1 indirect=0/0
// needs: api hooks
#include "scenario.h"
#include <leakscan.h>

enum { SIZE = 48 << 20, WORDS = SIZE / sizeof(void *) };

static void *volatile *shared;
static void *volatile variable;

static NOINLINE void move(void *volatile *from, void *volatile *to)
{
    *to = *from;
    *from = NULL;
}

static void *keep_moving(void *unused)
{
    void *volatile *places[] = {&variable, &shared[WORDS - 1], &shared[0]};
    announce();
    for (size_t i = 0; opaque(1); i++) {
        move(places[i % 3], places[(i + 1) % 3]);
        scrub_depth(256);
        usleep(300);
    }
    return unused;
}

int main(void)
{
    shared = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(shared != MAP_FAILED);
    memset((void *)shared, 0, SIZE);
    put(&shared[WORDS / 2], 200);
    put(&variable, 300);
    start(keep_moving, NULL);
    await_ready(1);
    for (int i = 0; i < 10; i++) {
        scrub();
        CHECK(leakscan_check_now() == 0);
    }
    lose_marker();
    return finish();
}
