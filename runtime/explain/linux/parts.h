/* What the files of this folder share. */
#ifndef LS_RUNTIME_EXPLAIN_LINUX_PARTS_H
#define LS_RUNTIME_EXPLAIN_LINUX_PARTS_H

#include "runtime/explain/explain.h"
#include "scanner/protocol/desk.h"

#pragma GCC visibility push(hidden)

extern struct ls_casebook *ls_casebook;
extern struct ls_desk ls_desk;
extern uint64_t ls_command_key;

/* ledger.c. Gives NULL if the block has no entry and, with `create`, there is no room for one. */
struct ls_ledger_entry *ls_ledger_entry_of(uintptr_t address, size_t size, bool create);

/* sites.c */
bool ls_sites_open(void);
/* The calling thread's site for a stack, or 0 if there is no room for it. */
uint32_t ls_site_of(uint32_t stack);
void ls_sites_after_fork(void);

LS_INLINE uint32_t ls_site_thread(const struct ls_site *site)
{
    return (uint32_t)(site->key >> 32);
}

/* calls.c. `stack` is that of the hook, or 0. Only a birth makes the tracer come. */
void ls_call_tracer(struct ls_desk_call call, uint32_t stack);
void ls_calls_after_fork(void);

/* specimens.c */
void ls_enter_specimens(const struct ls_leaks *leaks, struct ls_arena *arena);

#pragma GCC visibility pop

#endif
