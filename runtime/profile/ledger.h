/* The profile's figures, by stack and in all. Whoever changes them holds `ls_ledger.lock`. */
#ifndef LS_RUNTIME_PROFILE_LEDGER_H
#define LS_RUNTIME_PROFILE_LEDGER_H

#include "runtime/host/runtime.h"
#include "runtime/profile/timeline.h"
#include "scanner/base/pool.h"

struct ls_flows {
    struct ls_amount allocated, released, short_lived, freed;
};

/* Copying every stack's figure at each new peak would cost too much. Instead a stack notes its
 * figure when it first changes after a peak; until then, what is live is what was live then. */
struct ls_counters {
    uint64_t peak_number; /* Of the peak that `at_peak` belongs to. */
    struct ls_flows flows;
    struct ls_amount at_peak;
};

extern struct ls_ledger {
    _Alignas(LS_CACHE_LINE) _Atomic uint64_t lock;
    struct ls_heap_level now;
    int64_t peak_bytes;
    uint64_t peak_number;
    bool rising; /* Nothing has been freed since the peak. */
    /* The figures may disagree with the table, by an update that was left half made. */
    bool may_be_torn;
    struct ls_pool by_stack;
} ls_ledger __attribute__((visibility("hidden")));

struct ls_counters *ls_ledger_new_counters(uint32_t stack);

LS_INLINE struct ls_counters *ls_ledger_counters(uint32_t stack)
{
    return LS_LIKELY(ls_pool_has(&ls_ledger.by_stack, stack))
               ? ls_pool_at(&ls_ledger.by_stack, stack, sizeof(struct ls_counters))
               : ls_ledger_new_counters(stack);
}

LS_INLINE struct ls_amount ls_flows_live(const struct ls_flows *flows)
{
    return (struct ls_amount){flows->allocated.bytes - flows->released.bytes,
                              flows->allocated.blocks - flows->released.blocks};
}

/* The flows of a stack whose live blocks are about to change. */
LS_INLINE struct ls_flows *ls_ledger_flows(uint32_t stack)
{
    struct ls_counters *counters = ls_ledger_counters(stack);
    if (counters->peak_number != ls_ledger.peak_number) {
        counters->at_peak = ls_flows_live(&counters->flows);
        counters->peak_number = ls_ledger.peak_number;
    }
    return &counters->flows;
}

LS_INLINE void ls_ledger_note_rise(void)
{
    if (ls_ledger.now.live.bytes > ls_ledger.peak_bytes) {
        ls_ledger.peak_bytes = ls_ledger.now.live.bytes;
        ls_ledger.peak_number++;
        ls_ledger.rising = true;
        ls_timeline.peak_level = ls_ledger.now;
    }
}

LS_INLINE void ls_ledger_before_fall(void)
{
    if (LS_UNLIKELY(ls_ledger.rising))
        ls_timeline_measure_peak();
    ls_ledger.rising = false;
}

/* What a thread has counted by itself for one stack. */
struct ls_posting {
    uint32_t stack;
    int64_t usable;
    struct ls_flows flows;
};

/* Moves its figures to the ledger, and leaves it empty. */
void ls_ledger_post(struct ls_posting *posting);

/* Finishes the posting that a thread was making when it was left behind, by fork or by longjmp. */
void ls_ledger_recover(void);

/* Adds the figures to a report that has its live totals. */
void ls_ledger_describe(struct ls_translator *translator, bool is_exact);

#endif
