// The main thread forks, and the child keeps a new block in a variable of a vanished thread.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *volatile *volatile slot;

static void *lender(void *arg)
{
    void *volatile variable = NULL;
    slot = &variable;
    park();
    slot = NULL;
    return arg;
}

static void child(void)
{
    put(slot, 200);
}

int main(void)
{
    start(lender, NULL);
    await_ready(1);
    (void)status_of_child(child);
    lose_marker();
    return finish();
}
