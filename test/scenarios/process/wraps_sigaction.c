// The program has a sigaction of its own, as those that chain handlers do. No check calls it.
// expect: direct=77/1 indirect=0/0
// flags: -rdynamic
#include "scenario.h"

int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    int (*next)(int, const struct sigaction *, struct sigaction *) = dlsym(RTLD_NEXT, "sigaction");
    CHECK(number != SIGCHLD);
    return next(number, action, old);
}

int main(void)
{
    lose_marker();
    return finish();
}
