// A mapping is paged by a thread of the program that asks to hear of forks
// (UFFD_FEATURE_EVENT_FORK, which needs root). A fork waits until that thread reads the event.
// expect: direct=77/1 indirect=0/0
// needs: hooks
#include "pager.h"

/* The number of leaked blocks, -1 for an incomplete check, and 0 when run alone. */
static long check_now(void)
{
    long (*check)(void) = (long (*)(void))dlsym(RTLD_DEFAULT, "leakscan_check_now");
    return check ? check() : 0;
}

int main(void)
{
    char *volatile memory = map_pages(1 << 20);
    page_lazily(memory, 1 << 20, UFFD_FEATURE_EVENT_FORK);
    CHECK(memory[0] == 0);
    CHECK(check_now() == 0);
    lose_marker();
    return finish();
}
