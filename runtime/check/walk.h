/* The blocks of a process that has not recorded them all: the allocator's heap says which are live,
 * and the records add what they know. */
#ifndef LS_RUNTIME_CHECK_WALK_H
#define LS_RUNTIME_CHECK_WALK_H

#include "runtime/check/job.h"
#include "scanner/kinds/kinds.h"

struct ls_sampled_block {
    uintptr_t address;
    size_t size;
    uint32_t stack, rate, kind;
};

struct ls_walked_heap {
    struct ls_table table;
    struct ls_job *job;
    struct ls_table_writer writer;
    struct ls_kinds kinds;
    /* The blocks with a stack that chance picked or, while the process samples, that were certain.
     * In address order. */
    LS_VECTOR(struct ls_sampled_block) sampled;
};

/* Replaces the subject's table, once all else in it is filled in, and sets `job->walked`. */
void ls_job_walk_heap(struct ls_job *job);

/* Whether a stopped thread, or the caller, may have the allocator's structures half changed. */
bool ls_job_caught_allocator(const struct ls_job *job);

/* The code of the C library's allocator. It is empty if that cannot be told from the rest. */
struct ls_range ls_allocator_code(void);

/* The static TLS of each thread that may have a cache of that allocator's. */
ls_ranges ls_cache_owners(const struct ls_subject *subject, struct ls_arena *arena);

/* estimates.c: adds to the report what the samples say of their stacks. */
void ls_job_estimate(struct ls_job *job, const struct ls_leaks *leaks);

#endif
