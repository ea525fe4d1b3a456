// Threads have names that look like the rest of the kernel's lines about them.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <sys/prctl.h>

static void *take_name(void *name)
{
    CHECK(prctl(PR_SET_NAME, name) == 0);
    return hold_and_park(NULL);
}

int main(void)
{
    CHECK(prctl(PR_SET_NAME, "a\n) Z 1 1\n") == 0);
    start(take_name, ") Z 0 0 0 0\n(");
    start(take_name, "\nSeccomp:\t2");
    await_ready(2);
    lose_marker();
    return finish();
}
