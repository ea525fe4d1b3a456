#include "scanner/os/lock.h"

#include "cpu.h"
#include "scanner/base/system.h"

enum { FIRST_SPIN = 32, SPINS = 4 };
enum { YIELDS = SPINS + 16, SLEEP_US = 50, GIVE_UP_ON_GHOST = YIELDS + 1000 };

static atomic_int owning_process;

void ls_locks_adopt(void)
{
    owning_process = ls_system_pid();
}

bool ls_locks_are_inherited(void)
{
    return owning_process && owning_process != ls_system_pid();
}

/* Each look at the lock takes its cache line from the holder, so a waiter looks seldom. */
static void spin(unsigned turns)
{
    while (turns--)
        ls_cpu_relax();
}

static void await_lock(_Atomic uint64_t *word, bool may_be_inherited)
{
    for (uint64_t tries = 0;; tries++) {
        if (!(atomic_load_explicit(word, memory_order_relaxed) & LS_LOCKED) &&
            !(atomic_fetch_or_explicit(word, LS_LOCKED, memory_order_acquire) & LS_LOCKED))
            return;
        if (tries < SPINS)
            spin(FIRST_SPIN << tries);
        else if (tries < YIELDS)
            ls_system_yield();
        else if (tries == GIVE_UP_ON_GHOST && may_be_inherited && ls_locks_are_inherited())
            return;
        else
            ls_system_sleep_us(SLEEP_US);
    }
}

void ls_lock_contended(_Atomic uint64_t *word)
{
    await_lock(word, true);
}

void ls_lock_in_check(_Atomic uint64_t *word)
{
    await_lock(word, false);
}
