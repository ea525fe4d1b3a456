// The pointer leaves one holder, passes through a local, and is lost from another before that
// function returns.
// event: overwritten in cancel_job
#include "scenario.h"

static void *volatile waiting, *volatile running;

static NOINLINE void cancel_job(void)
{
    running = NULL;
}

static NOINLINE void dispatch(void)
{
    void *job = waiting;
    waiting = NULL;
    running = job;
    cancel_job();
    NO_TAIL();
}

int main(void)
{
    put(&waiting, 40), dispatch();
    return finish();
}
