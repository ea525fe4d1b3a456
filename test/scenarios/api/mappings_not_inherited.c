// A check on demand sees the mappings that a forked copy of the process would lack or find
// wiped, and the frames above the call. The program sees no child and no fork handler.
// expect: direct=77/1 indirect=0/0
// needs: api hooks
#include "scenario.h"
#include <leakscan.h>

static volatile sig_atomic_t disturbed;

static void on_fork(void)
{
    disturbed = 1;
}

static void on_child(int sig)
{
    disturbed = sig;
}

static NOINLINE void keep_in_mapping(int advice)
{
    void **region = map_pages(PAGES);
    skip_unless(madvise(region, PAGES, advice) == 0);
    put(&region[100], 200);
}

int main(void)
{
    void *volatile held;
    put(&held, 400);
    keep_in_mapping(MADV_DONTFORK);
    keep_in_mapping(MADV_WIPEONFORK);
    CHECK(pthread_atfork(on_fork, on_fork, on_fork) == 0 && signal(SIGCHLD, on_child) != SIG_ERR);
    start(hold_and_park, NULL);
    await_ready(1);
    scrub();
    CHECK(leakscan_check_now() == 0);
    CHECK(!disturbed && waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
    free(held);
    held = NULL;
    lose_marker();
    return finish();
}
