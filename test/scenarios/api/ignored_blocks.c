// An ignored block hides its child, as does one allocated while disabled. Disabling nests, and
// holds for the calling thread alone.
// expect: direct=122/2 indirect=0/0
// needs: api
#include "scenario.h"
#include <leakscan.h>

static void *other_thread(void *arg)
{
    lose(45);
    return arg;
}

static NOINLINE void hide(void)
{
    void **ignored = block(400);
    put(&ignored[0], 100);
    leakscan_ignore(&ignored[7]);
    leakscan_disable();
    leakscan_disable();
    leakscan_enable();
    void **unwatched = block(800);
    run_thread(other_thread, NULL);
    leakscan_enable();
    put(&unwatched[0], 200);
}

int main(void)
{
    hide();
    lose_marker();
    return finish();
}
