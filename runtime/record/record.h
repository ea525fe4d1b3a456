/* The body of every allocation hook: ls_enter(), the real call, then one of the ls_leave_ calls. */
#ifndef LS_RUNTIME_RECORD_RECORD_H
#define LS_RUNTIME_RECORD_RECORD_H

#include "hook_support.h"
#include "runtime/threads/capture.h"
#include "runtime/threads/thread.h"

/* One call of a hook. Small enough to be passed in registers. */
struct ls_call {
    struct ls_thread *thread; /* NULL if the hook is only to forward. */
    uint8_t outer_phase;      /* What the thread was doing: not LS_OUTSIDE in a signal handler. */
    uint8_t hook, flags;
};

struct ls_call ls_enter_slowly(const void *return_address);

/* Recovers the calling thread if it has left a hook for good. Entering another does so too. */
void ls_notice_longjmp(void);

LS_INLINE bool ls_may_enter(const struct ls_thread *thread)
{
    return thread && !thread->phase &&
           !atomic_load_explicit(&thread->deferred, memory_order_relaxed) &&
           !atomic_load_explicit(&ls_runtime.gate, memory_order_relaxed);
}

LS_INLINE struct ls_call ls_enter(enum ls_hook hook, const void *return_address)
{
    struct ls_call call = {.thread = ls_current_thread()};
    if (LS_LIKELY(ls_may_enter(call.thread)))
        call.thread->phase = LS_IN_ALLOCATOR;
    else
        call = ls_enter_slowly(return_address);
    call.hook = (uint8_t)hook;
    return call;
}

#define LS_ENTER(hook) ls_enter(hook, __builtin_return_address(0))

/* Does the work that signal handlers left. */
void ls_catch_up(struct ls_thread *thread);

LS_INLINE void ls_set_phase(struct ls_thread *thread, uint8_t phase)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread->phase = phase;
    atomic_signal_fence(memory_order_seq_cst);
}

LS_INLINE void ls_leave(struct ls_call call)
{
    ls_set_phase(call.thread, call.outer_phase);
    if (LS_UNLIKELY(atomic_load_explicit(&call.thread->deferred, memory_order_relaxed)))
        ls_catch_up(call.thread);
}

/* These finish a call whose thread is not NULL. They read the hook's frame, so the hook must not
 * reach them by a jump: put LS_KEEP_FRAME() after the call. */
#define LS_KEEP_FRAME() __asm__ volatile("" ::: "memory")

/* Clears and records a new block, which may be NULL, and returns it. */
void *ls_leave_allocated(struct ls_call call, struct ls_hook_frame frame, void *block, size_t size);
/* These two also make the real call, for a block that is not NULL. */
void *ls_leave_resizing(struct ls_call call, struct ls_hook_frame frame, void *block, size_t size);
void ls_leave_freeing(struct ls_call call, struct ls_hook_frame frame, void *block);

/* For a hook that frees by a call of its own, and then leaves. Gives false if it must do neither,
 * because the block is to be freed later. */
bool ls_prepare_to_free(struct ls_call call, struct ls_hook_frame frame, void *block);

/* The whole of a hook that resizes by a call of its own, which gives NULL if nothing changed. */
typedef void *ls_resizer(void *block, size_t size, void *context);
void *ls_resize_by(struct ls_call call, struct ls_hook_frame frame, void *block, size_t size,
                   ls_resizer *resizer, void *context);

/* The body of a hook that gets a new block by evaluating `real_call`. */
#define LS_ALLOCATE(hook, size, block_flags, real_call)                 \
    struct ls_call call = LS_ENTER(hook);                               \
    void *block = (real_call);                                          \
    call.flags = (block_flags);                                         \
    if (LS_LIKELY(call.thread))                                         \
        block = ls_leave_allocated(call, LS_HOOK_FRAME(), block, size); \
    LS_KEEP_FRAME()

/* The whole of a hook that resizes a block. */
LS_INLINE void *ls_resize(struct ls_call call, struct ls_hook_frame frame, void *block, size_t size)
{
    if (LS_UNLIKELY(!call.thread))
        return ls_real_realloc(block, size);
    if (block) {
        block = ls_leave_resizing(call, frame, block, size);
    } else {
        call.hook += LS_HOOK_FIRST_REALLOC - LS_HOOK_REALLOC;
        block = ls_leave_allocated(call, frame, ls_real_realloc(NULL, size), size);
    }
    LS_KEEP_FRAME();
    return block;
}

/* The whole of a hook that frees a block, which is not NULL. */
LS_INLINE void ls_release(struct ls_call call, struct ls_hook_frame frame, void *block)
{
    if (LS_LIKELY(call.thread))
        ls_leave_freeing(call, frame, block);
    else
        ls_real_free(block);
    LS_KEEP_FRAME();
}

#endif
