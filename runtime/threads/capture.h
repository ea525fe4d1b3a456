/* Turns the stack above a hook into a stack id. */
#ifndef LS_RUNTIME_THREADS_CAPTURE_H
#define LS_RUNTIME_THREADS_CAPTURE_H

#include "runtime/host/hooks.h"
#include "runtime/threads/thread.h"

struct ls_hook_frame {
    const uintptr_t *record; /* The caller's frame pointer, then the return address. */
    uintptr_t caller_sp;
};

#define LS_HOOK_FRAME() ((struct ls_hook_frame){__builtin_frame_address(0), LS_CALLER_SP()})

size_t ls_capture_scratch_size(void);

uint32_t ls_capture_by_walking(struct ls_thread *thread, struct ls_hook_frame frame, unsigned hook,
                               bool has_missed);

/* The thread's phase must be LS_IN_RECORDS. The id is valid for good. */
uint32_t ls_capture(struct ls_thread *thread, struct ls_hook_frame frame, unsigned hook);

/* The same, but valid only until the thread's next capture, and while a block in the table has it.
 */
LS_INLINE uint32_t ls_capture_for_block(struct ls_thread *thread, struct ls_hook_frame frame,
                                        unsigned hook)
{
    if (LS_LIKELY(thread->memo.used &&
                  thread->memo.unloads ==
                      atomic_load_explicit(&ls_runtime.unloads, memory_order_relaxed))) {
        uint32_t stack = ls_memo_find(&thread->memo, frame.record, hook);
        return LS_LIKELY(stack) ? stack : ls_capture_by_walking(thread, frame, hook, true);
    }
    return ls_capture_by_walking(thread, frame, hook, false);
}

/* ls_capture() without the thread's memo and scratch, which the interrupted hook is using. */
uint32_t ls_capture_in_handler(struct ls_thread *thread, struct ls_hook_frame frame, unsigned hook);

#endif
