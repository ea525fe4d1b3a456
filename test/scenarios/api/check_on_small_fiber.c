// A fiber with two kilobytes of stack, above a guard, asks for a check.
// expect: direct=154/2 indirect=0/0
// flags: -Wl,-z,now
// needs: api hooks
#include "scenario.h"

#include <leakscan.h>
#include <ucontext.h>

static ucontext_t caller, fiber;
static long found;

static void check(void)
{
    found = leakscan_check_now();
}

int main(void)
{
    char *memory = (char *)map_pages(2 * PAGES);
    CHECK(mprotect(memory, PAGES, PROT_NONE) == 0 && getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = memory + PAGES, .ss_size = 2048};
    fiber.uc_link = &caller;
    makecontext(&fiber, check, 0);
    lose_marker();
    scrub();
    CHECK(swapcontext(&caller, &fiber) == 0 && found == 1);
    return finish();
}
