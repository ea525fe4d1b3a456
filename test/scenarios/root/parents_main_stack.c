// A thread forks, and the child keeps a new block in a variable of the vanished main thread.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *forker(void *slot)
{
    int status;
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        put(slot, 200);
        scrub();
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child);
    return NULL;
}

int main(void)
{
    void *slot = NULL;
    CHECK(pthread_join(start(forker, &slot), NULL) == 0);
    lose_marker();
    return finish();
}
