/* Stops the other threads of a process and reads their registers. */
#ifndef LS_RUNTIME_STOP_WORLD_H
#define LS_RUNTIME_STOP_WORLD_H

#include "scanner/base/vector.h"
#include "scanner/os/registers.h"

enum ls_stop_method { LS_STOP_AUTO, LS_STOP_PTRACE, LS_STOP_SIGNALS };

struct ls_world {
    /* Set by the caller. */
    int process;
    uint64_t caller; /* The thread that asked for the check. It is left alone. */
    enum ls_stop_method method;

    LS_VECTOR(struct ls_stopped_thread) threads;
    bool is_listed_elsewhere; /* To the system's listings, its number means another process. */
};

/* Call this on a thread of the process before each check. */
void ls_world_prepare(enum ls_stop_method method);

/* Stops every thread but the caller. It gives up when none has stopped for `patience_ms`.
 * Even after a failure, call ls_world_resume(), and until then stay
 * out of malloc, stdio and the loader: a stopped thread may own their locks. */
ls_error ls_world_stop(struct ls_world *world, int patience_ms, struct ls_arena *arena);

/* `world->threads` stays valid, apart from the vector registers. */
void ls_world_resume(struct ls_world *world);

/* Takes the place of ls_world_resume() when the process is about to end. As far as the system
 * allows, the threads wait for that, but only for some seconds: the report may need one of them. */
void ls_world_retire(struct ls_world *world);

/* Lets go of threads that were stopped by a task that has died, or by a parent before fork. */
void ls_world_abandon(void);

#endif
