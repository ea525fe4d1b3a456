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
    /* Blocks of an older generation came from a parent that had other threads. */
    uint8_t generation;
    /* A free() called from here may be the loader dropping a module. */
    struct ls_range unloading_code;

    atomic_bool lost_records; /* Memory ran out, so some block is missing from the table. */
    atomic_bool tight_arrays; /* See struct ls_heap. */
    struct ls_table table;
};

extern struct ls_runtime ls_runtime __attribute__((visibility("hidden")));

/* Starts the runtime on the first call. It needs nothing else to have been initialised.
 * Returns whether it is recording. */
bool ls_start(void);

/* The rest of the start, for which the C library must be ready. */
void ls_start_services(void);

#endif
