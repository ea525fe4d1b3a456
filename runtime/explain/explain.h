/* The runtime's part in `leakscan explain`. It takes the place of the profile on the slow path of
 * the hooks, so it costs other runs nothing. docs/dev/explaining.md has the method. */
#ifndef LS_RUNTIME_EXPLAIN_EXPLAIN_H
#define LS_RUNTIME_EXPLAIN_EXPLAIN_H

#include "runtime/threads/thread.h"
#include "scanner/mark/leaks.h"

extern bool ls_explaining __attribute__((visibility("hidden")));

/* Sets `ls_explaining` if the environment names a casebook. */
void ls_explain_start(char *const *environment);

/* The thread's phase must be LS_IN_RECORDS. */
void ls_explain_allocated(const struct ls_block *block);
/* For most calls of free(), this does it all without a stack. If not, it gives false. */
bool ls_explain_freed_quietly(const struct ls_block *block);
void ls_explain_freed(const struct ls_thread *thread, const struct ls_block *block,
                      uint32_t freeing_stack);

/* Around the creation of a thread, which is named by its place among its creator's. `created` is
 * its pthread_t, or 0 after a failure. */
void ls_explain_before_thread(void);
void ls_explain_after_thread(uintptr_t created);

void ls_explain_after_fork(void);
void ls_explain_before_last_check(void);

/* Tells the command what the last check found. The leaks must be classified and still readable. */
void ls_explain_leaks(const struct ls_leaks *leaks, struct ls_arena *arena);

#endif
