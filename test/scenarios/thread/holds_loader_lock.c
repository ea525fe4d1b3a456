// A thread is blocked inside a dl_iterate_phdr callback, so the loader's list stays
// locked while the main thread allocates and exits.
// expect: direct=77/1 indirect=0/0
// needs: own-unwinder
#include "scenario.h"
#include <link.h>

static int visit(struct dl_phdr_info *info, size_t size, void *arg)
{
    (void)info;
    (void)size;
    hold_and_park(arg);
    return 1;
}

static void *worker(void *arg)
{
    dl_iterate_phdr(visit, arg);
    return arg;
}

int main(void)
{
    start(worker, NULL);
    await_ready(1);
    lose_marker();
    return finish();
}
