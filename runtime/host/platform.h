/* What the portable runtime asks of the system's hooks. They also provide "hook_support.h". */
#ifndef LS_RUNTIME_HOST_PLATFORM_H
#define LS_RUNTIME_HOST_PLATFORM_H

#include "scanner/roots/subject.h"

/* Finds the functions that the hooks forward to. */
void ls_platform_bind(void);

/* The name of another memory checker that is in the process, or NULL. */
const char *ls_platform_rival(void);

/* NULL, or why nothing can be recorded in this process. */
ls_error ls_platform_obstacle(void);

/* The program's arguments, and its environment unless it must not trust that. */
void ls_platform_vectors(char *const **arguments, char *const **environment);

/* Sees to it that ls_last_check() is called last of all, and that all code reaches the hooks. */
void ls_platform_start(void);

/* Starts what runtime/life/fatal_signals.h describes. */
void ls_platform_watch_signals(void);
/* The start of the C library's function that a signal with this context has interrupted, if all
 * that it holds for the program is known to its caller too; or 0. The old values in its registers,
 * which could hide a leak, are then no roots. */
uintptr_t ls_platform_interrupted_call(const void *context);
/* Sends the calling thread a signal, and lets it through. */
void ls_platform_raise(int number);

/* Adds "NAME=VALUE" to the environment, without malloc. */
void ls_platform_export(const char *assignment);

/* NULL, or why allocations do not pass through the hooks. */
ls_error ls_platform_bypassed(void);

/* NULL, or which heap in use is not recorded. Other threads must be stopped. */
ls_error ls_platform_other_heap(void);

/* Fills in what the hooks know about the allocator's memory and the program's. */
void ls_platform_describe(struct ls_subject *subject, struct ls_arena *arena);

/* An address in the module whose malloc is used, and whether an address is in that module and it
 * is not the C library. */
uintptr_t ls_platform_allocator(void);
bool ls_platform_in_allocator(uintptr_t address);

/* The hooks that a program may define, or what they default to. The first finds them all. */
const char *ls_program_options(void);
const char *ls_program_suppressions(void);
bool ls_program_turned_checks_off(void);

/* See ls_unwind_to_caller(), which needs unwind tables in the form that ELF has. */
void ls_platform_unwind_to_caller(struct ls_registers *registers, uintptr_t function, uintptr_t sp);

/* Resident bytes: of the whole process, and of its anonymous pages. */
struct ls_resident {
    int64_t total, anonymous;
};

struct ls_resident ls_platform_resident(void);

/* Stores return addresses from the caller outwards with the system's libunwind, and returns how
 * many; or 0 if that cannot be loaded. */
bool ls_libunwind_load(void);
size_t ls_libunwind_walk(uintptr_t *addresses, size_t most);

#endif
