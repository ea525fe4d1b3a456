// A copy of the process lacks a mapping, and its own working memory would fit the hole exactly.
// When it first needs more of that depends on how many mappings there are to list.
// expect: direct=77/1 indirect=0/0
// needs: api hooks
#include "scenario.h"
#include <leakscan.h>

enum { HOLE = 1 << 20, ROUNDS = 12, PAIRS = 100 };

static void *volatile *region;

int main(void)
{
    region = map_pages(HOLE);
    skip_unless(madvise((void *)region, HOLE, MADV_DONTFORK) == 0);
    put(&region[100], 200);
    start(hold_and_park, NULL);
    await_ready(1);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < PAIRS; i++)
            CHECK(mprotect(map_pages(2 * PAGES), PAGES, PROT_NONE) == 0);
        scrub();
        CHECK(leakscan_check_now() == 0);
    }
    lose_marker();
    return finish();
}
