// A suspended coroutine holds a block on a mapped stack that has a guard page.
// expect: direct=77/1 indirect=0/0
#include "coroutine.h"

int main(void)
{
    lose_marker();
    scrub();
    char *stack = map_pages(3 * PAGES);
    CHECK(mprotect(stack, PAGES, PROT_NONE) == 0);
    CHECK(getcontext(&task) == 0);
    task.uc_stack.ss_sp = stack + PAGES;
    task.uc_stack.ss_size = 2 * PAGES;
    makecontext(&task, body, 0);
    CHECK(swapcontext(&scheduler, &task) == 0);
    return finish();
}
