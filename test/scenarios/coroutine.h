/* A coroutine that suspends itself with a 200-byte block on its stack. */
#ifndef TEST_COROUTINE_H
#define TEST_COROUTINE_H

#include "scenario.h"
#include <ucontext.h>

static ucontext_t scheduler, task;

static void body(void)
{
    void *volatile held;
    put(&held, 200);
    scrub();
    swapcontext(&task, &scheduler);
    USE(held);
}

#endif
