/* Walks of the calling thread's own stack, which must never fault, whatever its tables say. */
#ifndef LS_RUNTIME_STACKS_OWN_STACK_H
#define LS_RUNTIME_STACKS_OWN_STACK_H

#include "scanner/unwind/unwinder.h"

enum { LS_SMALLEST_PAGE = 4096 };

/* Allows the thread's stack, and any other memory once the system has called it readable. */
struct ls_stack_guard {
    struct ls_range own_stack;
    uintptr_t known_page;
};

/* `stack` is the thread's, or empty. */
struct ls_stack_guard ls_guard_from(struct ls_range stack, uintptr_t sp);
const void *ls_guard_allows(void *guard, struct ls_range range);

enum ls_answer { LS_NO, LS_YES, LS_CANNOT_TELL };

enum ls_answer ls_is_in_signal_handler(void);
enum ls_answer ls_is_in_handler_or_allocator(void);
enum ls_answer ls_is_called_from(uintptr_t function);

/* Unwinds `registers` to the caller of the function that starts at `function`, or if that is 0 to
 * the frame whose stack pointer is `sp`. Keeps only what a call preserves. Leaves them as they are
 * if the way there is not known exactly. */
void ls_unwind_to_caller(struct ls_registers *registers, uintptr_t function, uintptr_t sp);

#endif
