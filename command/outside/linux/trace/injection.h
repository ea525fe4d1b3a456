/* Makes a stopped thread of another process call the kernel or a function. At every moment, the
 * thread would find its own way back if the command died: through a signal frame that is written
 * for it below its stack pointer. Each processor has a file for it. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_TRACE_INJECTION_H
#define LS_COMMAND_OUTSIDE_LINUX_TRACE_INJECTION_H

#include "command/outside/linux/trace/captive.h"

/* Instructions that the C library has anyway. */
struct ls_gadgets {
    uintptr_t system_call, signal_return;
};

/* Fails where nothing can be injected. */
ls_error ls_gadgets_find(struct ls_gadgets *gadgets, const struct ls_program *program);

/* Whether the stopped thread is on a stack of its own, with room to spare. */
bool ls_can_inject_into(pid_t id, const ls_mappings *mappings);

struct ls_injection;

/* The caller has asked ls_can_inject_into() and ls_filter_objection(). NULL if the thread has ended
 * or is in another program. */
struct ls_injection *ls_injection_begin(const struct ls_captive *captive, pid_t id,
                                        struct ls_gadgets gadgets);

/* Puts the thread back as it was, and still stopped. */
void ls_injection_end(struct ls_injection *injection);

/* Gives the call's result, or a negated errno value. */
long ls_inject_system_call(struct ls_injection *injection, long number,
                           const uintptr_t arguments[6]);

/* Where the thread's signal stack is, or 0. */
uintptr_t ls_inject_signal_stack_query(struct ls_injection *injection);

enum { LS_COPY_FLAGS = 0x400 }; /* CLONE_FILES, and no signal at its end. */

/* A child that never runs. It has two ids if the process is in a container. */
struct ls_clone {
    pid_t id, own_id;
    int memory;
};

ls_error ls_inject_clone(struct ls_injection *injection, struct ls_clone *clone);

/* Calls a function on a fresh stack, and keeps errno. Each text becomes the address of a copy. */
struct ls_remote_call {
    uintptr_t function, errno_location;
    const char *texts[2];
    uintptr_t numbers[2]; /* The arguments that are no texts. */
};

ls_error ls_inject_call(struct ls_injection *injection, struct ls_remote_call call,
                        uintptr_t *result);

#endif
