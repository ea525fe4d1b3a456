/* The stack of a stopped thread. */
#ifndef LS_COMMAND_EXPLAIN_TRACE_FRAMES_H
#define LS_COMMAND_EXPLAIN_TRACE_FRAMES_H

#include "command/explain/trace/linux/remote.h"

struct ls_live_frame {
    uintptr_t code; /* In the call that it made; for the first, the next instruction. */
    uintptr_t function;
    uintptr_t sp, end; /* `end` is its caller's stack pointer, or 0 if that is unknown. */
};

struct ls_live_frames {
    uint32_t depth;
    bool is_whole; /* The last is a thread's outermost frame. */
    struct ls_live_frame at[LS_SEEN_DEPTH];
};

void ls_frames_read(struct ls_live_frames *frames, struct ls_remote *remote,
                    const struct ls_traced_thread *thread);

/* The same after a watch has fired: the first frame is at the instruction that made it fire. */
void ls_frames_read_at_hit(struct ls_live_frames *frames, struct ls_remote *remote,
                           const struct ls_traced_thread *thread);

void ls_frames_drop(struct ls_live_frames *frames, uint32_t count);

/* How many of the innermost frames are opaque. */
uint32_t ls_frames_opaque(struct ls_remote *remote, const struct ls_live_frames *frames);

/* Whether the thread is inside the runtime, or something that it has called. */
bool ls_frames_in_runtime(struct ls_remote *remote, const struct ls_live_frames *frames);

/* The first instruction of the function around `code`, or 0. */
uintptr_t ls_function_around(struct ls_remote *remote, uintptr_t code);

/* Where the frames of the stack that the thread is on end. Its TLS may follow. */
uintptr_t ls_frames_end(struct ls_remote *remote, struct ls_traced_thread *thread);

#endif
