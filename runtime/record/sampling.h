/* With sample=BYTES most blocks get no record, and a check finds them by walking the allocator's
 * heap. docs/dev/sampling.md has the method. */
#ifndef LS_RUNTIME_RECORD_SAMPLING_H
#define LS_RUNTIME_RECORD_SAMPLING_H

#include "runtime/threads/thread.h"
#include "scanner/protocol/live.h"

enum { LS_SITES = 8192 };

extern struct ls_sampling {
    _Atomic uint32_t rate; /* The mean number of bytes between samples; 0 records every block. */
    /* Some block may have no record. Set it before that is so, and never clear it. */
    atomic_bool walks_heap;
    /* If set, it is told of each block that is to be freed or resized, recorded or not. */
    void (*_Atomic before_free)(struct ls_thread *thread, void *block);
    _Alignas(LS_CACHE_LINE) _Atomic uint8_t has_sample[LS_SITES];
} ls_sampling __attribute__((visibility("hidden")));

/* The first is for the start, before any block is recorded. Both give the reason if this process
 * must record every block. */
ls_error ls_sampling_start(uint32_t rate);
ls_error ls_sampling_set_rate(uint32_t rate);

void ls_sampling_after_fork(void);

LS_INLINE bool ls_frees_are_watched(void)
{
    return atomic_load_explicit(&ls_sampling.before_free, memory_order_relaxed);
}

/* A site is a caller at a depth of the stack, which tells the callers of a wrapper apart. */
LS_INLINE _Atomic uint8_t *ls_site_of(const uintptr_t *frame_record)
{
    return &ls_sampling
                .has_sample[(frame_record[1] + (uintptr_t)frame_record % 4096 * 33) % LS_SITES];
}

/* What ls_sample() gives for a block that gets no record. */
#define LS_NOT_SAMPLED UINT32_MAX

/* The rate at which chance picked a new block, or 0 if it is recorded for certain. */
uint32_t ls_sample(struct ls_thread *thread, const uintptr_t *frame_record, size_t size);

/* How likely a block was to be picked. It uses floating point, so it is not for hooks. */
double ls_sample_chance(size_t size, uint32_t rate);

#endif
