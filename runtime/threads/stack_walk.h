/* Follows the calling thread's stack outwards from a hook, and notes the slots that it reads. */
#ifndef LS_RUNTIME_THREADS_STACK_WALK_H
#define LS_RUNTIME_THREADS_STACK_WALK_H

#include "runtime/stacks/own_stack.h"
#include "runtime/threads/capture.h"

enum {
    LS_SLOTS_PER_FRAME = 3,
    LS_OWN_FRAMES = 16, /* At most this many of leakscan's lie below a hook. */
};

/* The caller sets `start`, `frames`, `most` and, if it wants them, `slots`. */
struct ls_walk {
    struct ls_hook_frame start;
    struct ls_stack_guard guard;
    uint32_t *frames;
    size_t depth, most;
    bool cut, left_own_stack, met_generated_code;
    uint64_t *slots; /* NULL once the walk depends on more than slots can say. */
    size_t slot_count;
};

/* `depth` stays 0 when memory runs out. */
void ls_walk_stack(struct ls_thread *thread, struct ls_walk *walk, unsigned hook);

/* Whether its slots can be read again later without asking if they are there. */
bool ls_walk_is_repeatable(struct ls_walk *walk);

#endif
