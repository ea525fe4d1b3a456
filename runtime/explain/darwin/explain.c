/* The command never gives a casebook to a process on macOS. */
#include "runtime/explain/explain.h"

bool ls_explaining;

void ls_explain_start(char *const *environment)
{
    (void)environment;
}

void ls_explain_allocated(const struct ls_block *block)
{
    (void)block;
}

bool ls_explain_freed_quietly(const struct ls_block *block)
{
    (void)block;
    return true;
}

void ls_explain_freed(const struct ls_thread *thread, const struct ls_block *block,
                      uint32_t freeing_stack)
{
    (void)thread, (void)block, (void)freeing_stack;
}

void ls_explain_after_fork(void)
{
}

void ls_explain_before_last_check(void)
{
}

void ls_explain_leaks(const struct ls_leaks *leaks, struct ls_arena *arena)
{
    (void)leaks, (void)arena;
}
