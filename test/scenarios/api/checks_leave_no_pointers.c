// A check runs on a coroutine, whose whole stack stays a root. It must leave no address there,
// so the check at exit finds the leak again.
// expect: direct=154/2 indirect=0/0
// needs: api hooks
#include "scenario.h"
#include <leakscan.h>
#include <ucontext.h>

static ucontext_t scheduler, task;

static void body(void)
{
    CHECK(leakscan_check_now() == 1);
}

int main(void)
{
    CHECK(getcontext(&task) == 0);
    task.uc_stack = (stack_t){.ss_sp = map_pages(PAGES), .ss_size = PAGES};
    task.uc_link = &scheduler;
    makecontext(&task, body, 0);
    lose_marker();
    scrub();
    CHECK(swapcontext(&scheduler, &task) == 0);
    return finish();
}
