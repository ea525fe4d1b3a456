/* The state that every hook reads, and the runtime's start. */
#ifndef LS_RUNTIME_HOST_RUNTIME_H
#define LS_RUNTIME_HOST_RUNTIME_H

#include "scanner/table/table.h"

#define LS_EXPORT __attribute__((visibility("default")))

enum ls_mode {
    LS_NOT_STARTED,
    LS_STARTING,
    LS_RECORDING,
    LS_STANDING_ASIDE, /* Another checker owns the process. Hooks only forward. */
};

/* Written rarely, so that no thread's hooks make another's miss the cache. */
struct ls_runtime {
    _Atomic uint32_t gate; /* While set, threads wait at the start of a hook. */
    _Atomic uint32_t unloads;
    enum ls_mode mode;
    uint32_t max_frames;
    bool profile, use_libunwind;
    uint8_t generation;    /* It rises at every fork. */
    uint8_t oldest_judged; /* Older blocks came from a parent that had other threads. */
    /* A free() called from here may be the loader dropping a module. */
    struct ls_range unloading_code;

    _Atomic(ls_error) lost_record; /* Why some block is missing from the table, or NULL. */
    atomic_bool tight_arrays;      /* See struct ls_heap. */
    struct ls_table table;
};

extern struct ls_runtime ls_runtime __attribute__((visibility("hidden")));

#define LS_LOST_TO_MEMORY "leakscan ran out of memory while recording"
#define LS_LOST_IN_HANDLER \
    "a signal handler that had interrupted malloc made a call that leakscan cannot record there"

/* From now on every check is incomplete, and gives the first such cause. */
LS_INLINE void ls_lose_record(ls_error cause)
{
    if (!ls_runtime.lost_record)
        ls_runtime.lost_record = cause;
}

/* Starts the runtime on the first call. It needs nothing else to have been initialised.
 * Returns whether it is recording. */
bool ls_start(void);

/* The rest of the start, for which the C library must be ready. */
void ls_start_services(void);

#endif
