/* The profile's timeline. When its samples run out it drops every other one and samples half as
 * often, so a long run takes no more room than a short one. All of it needs the ledger's lock. */
#ifndef LS_RUNTIME_PROFILE_TIMELINE_H
#define LS_RUNTIME_PROFILE_TIMELINE_H

#include "runtime/stacks/translator.h"

struct ls_heap_level {
    struct ls_amount live;
    int64_t usable, allocated;
};

extern struct ls_timeline {
    /* Below this many allocated bytes no sample is due. Always 0 on the clock of time. */
    int64_t quiet_until;
    struct ls_heap_level peak_level;
} ls_timeline;

void ls_timeline_start(void);
bool ls_timeline_clock_is_due(const struct ls_heap_level *level);

LS_INLINE bool ls_timeline_is_due(const struct ls_heap_level *level)
{
    return LS_UNLIKELY(level->allocated >= ls_timeline.quiet_until) &&
           ls_timeline_clock_is_due(level);
}

void ls_timeline_sample(const struct ls_heap_level *level);

/* Drops the samples if a thread that a fork left behind was moving them. */
void ls_timeline_recover(void);

/* The ledger's: the live blocks of a stack. */
struct ls_amount ls_profile_live(uint32_t stack);

/* Call it when the heap is about to shrink from its highest level so far. */
void ls_timeline_measure_peak(void);

/* Measures the process for the last sample of a report. Call it on one of its own threads. */
void ls_timeline_measure_end(void);

/* The report's stacks must have their LS_PEAK totals. */
void ls_timeline_describe(struct ls_translator *translator, const struct ls_heap_level *now,
                          const struct ls_heap_level *peak, bool at_peak);

#endif
