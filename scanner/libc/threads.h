/* Threads, as the C library keeps them. */
#ifndef LS_LIBC_THREADS_H
#define LS_LIBC_THREADS_H

#include "scanner/base/space.h"
#include "scanner/libc/modules.h"
#include "scanner/os/threads.h"
#include "scanner/pages/mappings.h"

/* Looks up what the rest needs. Call it once, while there is one thread. */
void ls_threads_initialize(void);

/* Whether the C library counts more than one thread just now. */
bool ls_threads_are_several(void);
/* Whether it counts several where there is one, as in a child that was made behind its back. */
bool ls_threads_are_miscounted(void);

/* The calling thread's stack as far as it is surely mapped; it may be empty. */
struct ls_range ls_own_stack(void);

/* Where the C library keeps the calling thread's argument, which it no longer needs; or NULL. */
uintptr_t *ls_own_argument(void);

/* Where a C library keeps what, in one process. Each library's folder defines it. */
struct ls_libc;

/* That of this process. */
const struct ls_libc *ls_own_libc(void);

/* The rest is about any process that does not run. */
struct ls_address_space {
    const ls_mappings *mappings;
    const struct ls_space *memory;
    const struct ls_libc *libc;
    size_t page_size;
};

/* Why the stacks and TLS of its threads cannot be found, or NULL. */
ls_error ls_libc_mystery(const struct ls_libc *libc);

struct ls_thread_memory {
    struct ls_range stack; /* Live or dead; empty if it is unknown. */
    struct ls_range tls;   /* With the C library's own record of the thread. */
    /* No frame of the thread's own lies above this, and the outermost lies just below, or
     * after a gap that the C library leaves. */
    uintptr_t first_frame;
    size_t gap;
    /* While the function that starts at `routine` runs, `unset_result` may still hold the result of
     * an earlier thread. Both may be 0. */
    uintptr_t routine;
    struct ls_range unset_result;
};

struct ls_thread_memory ls_thread_memory(uintptr_t thread_pointer, struct ls_address_space space);

/* The thread's copy of a module's thread-local variables, or 0. */
uintptr_t ls_thread_module_tls(uintptr_t thread_pointer, const struct ls_loaded_module *module,
                               struct ls_address_space space);

/* The argument and environment vectors. */
struct ls_range ls_initial_vectors(struct ls_address_space space);

/* What the C library keeps of threads that have ended or not yet begun. */
struct ls_idle_threads {
    ls_ranges dead; /* Their stacks and TLS. Unsorted. */
    /* The stacks of threads that a fork left behind. Their variables may be in use. */
    ls_ranges orphaned;
    LS_VECTOR(uintptr_t) in_flight; /* Arguments, results and the C library's own state. */
    LS_VECTOR(uintptr_t) leftovers; /* Blocks kept for reuse, whose contents are dead. */
    /* Those that wait to be joined, on stacks that the library made. */
    LS_VECTOR(struct ls_unjoined_thread {
        uintptr_t handle;
        size_t stack_size;
    })
    unjoined;
};

/* `running` holds the TLS of the threads that do run. */
void ls_idle_threads_find(struct ls_idle_threads *idle, const ls_ranges *running,
                          struct ls_address_space space, struct ls_arena *arena);

#endif
