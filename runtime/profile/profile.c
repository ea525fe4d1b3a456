#include "runtime/profile/profile.h"

#include "hook_support.h"
#include "runtime/explain/explain.h"
#include "runtime/profile/timeline.h"
#include "runtime/stacks/store.h"
#include "scanner/base/pool.h"

/* Copying every stack's figure at each new peak would cost too much. Instead a stack notes its
 * figure when it first changes after a peak; until then, what is live is what was live then. */
struct counters {
    struct ls_amount allocated, released, at_peak;
    uint64_t peak_number; /* Of the peak that `at_peak` belongs to. */
    struct ls_amount short_lived, freed;
};

static struct {
    _Alignas(LS_CACHE_LINE) _Atomic uint64_t lock;
    struct ls_heap_level now;
    int64_t peak_bytes;
    uint64_t peak_number;
    bool rising;
    struct ls_pool by_stack;
} profile;

static struct counters *counters_of(uint32_t stack)
{
    static struct counters lost;
    struct counters *counters =
        LS_LIKELY(ls_pool_has(&profile.by_stack, stack))
            ? ls_pool_at(&profile.by_stack, stack, sizeof *counters)
            : ls_pool_reach(&profile.by_stack, stack, sizeof *counters, NULL);
    if (LS_UNLIKELY(!counters))
        ls_lose_record(LS_LOST_TO_MEMORY);
    return counters ? counters : &lost;
}

static struct ls_amount live_of(const struct counters *counters)
{
    return (struct ls_amount){counters->allocated.bytes - counters->released.bytes,
                              counters->allocated.blocks - counters->released.blocks};
}

static struct counters *about_to_change(uint32_t stack)
{
    struct counters *counters = counters_of(stack);
    if (counters->peak_number != profile.peak_number) {
        counters->at_peak = live_of(counters);
        counters->peak_number = profile.peak_number;
    }
    return counters;
}

static void lock(struct ls_thread *thread)
{
    if (!ls_is_only_thread())
        ls_lock(&profile.lock);
    thread->held_lock = &profile.lock;
}

static void unlock(struct ls_thread *thread)
{
    thread->held_lock = NULL;
    ls_unlock_with(&profile.lock, 0);
}

/* As the table keeps it, so that a block takes away what it added. */
static int64_t usable_of(const struct ls_block *block)
{
    return (int64_t)ls_max(block->size, ls_align_down(block->usable, sizeof(uint64_t)));
}

void ls_profile_start(void)
{
    ls_timeline_start();
}

void ls_profile_allocated(struct ls_thread *thread, const struct ls_block *block)
{
    if (ls_explaining) {
        ls_explain_allocated(block);
        return;
    }
    struct ls_amount one = {(int64_t)block->size, 1};
    thread->last_allocation = block->address;
    lock(thread);
    ls_amount_add(&about_to_change(block->stack)->allocated, one);
    ls_amount_add(&profile.now.live, one);
    profile.now.usable += usable_of(block);
    profile.now.allocated += one.bytes;
    if (profile.now.live.bytes > profile.peak_bytes) {
        profile.peak_bytes = profile.now.live.bytes;
        profile.peak_number++;
        profile.rising = true;
        ls_timeline.peak_level = profile.now;
    }
    ls_timeline_advance(&profile.now);
    unlock(thread);
}

void ls_profile_freed(struct ls_thread *thread, const struct ls_block *block,
                      uint32_t freeing_stack)
{
    if (ls_explaining) {
        ls_explain_freed(thread, block, freeing_stack);
        return;
    }
    struct ls_amount one = {(int64_t)block->size, 1};
    lock(thread);
    if (LS_UNLIKELY(profile.rising))
        ls_timeline_measure_peak();
    profile.rising = false;
    struct counters *origin = about_to_change(block->stack);
    ls_amount_add(&origin->released, one);
    if (thread->last_allocation == block->address) {
        ls_amount_add(&origin->short_lived, one);
        thread->last_allocation = 0;
    }
    ls_amount_add(&counters_of(freeing_stack)->freed, one);
    ls_amount_add(&profile.now.live, (struct ls_amount){-one.bytes, -1});
    profile.now.usable -= usable_of(block);
    ls_timeline_advance(&profile.now);
    unlock(thread);
}

void ls_profile_after_fork(void)
{
    if (ls_explaining)
        ls_explain_after_fork();
    ls_unlock_with(&profile.lock, 0);
}

struct ls_amount ls_profile_live(uint32_t stack)
{
    return ls_pool_has(&profile.by_stack, stack) ? live_of(counters_of(stack))
                                                 : (struct ls_amount){0};
}

void ls_profile_describe(struct ls_translator *translator)
{
    if (ls_explaining)
        return;
    for (uint32_t id = 0; id < translator->stack_limit; id++) {
        const struct counters *counters =
            ls_pool_has(&profile.by_stack, id) ? counters_of(id) : NULL;
        struct ls_stack *stack = counters && (counters->allocated.blocks || counters->freed.blocks)
                                     ? ls_translate_stack(translator, id)
                                     : NULL;
        if (!stack)
            continue;
        stack->totals[LS_ALLOCATED] = counters->allocated;
        stack->totals[LS_RELEASED] = counters->released;
        stack->totals[LS_FREED] = counters->freed;
        stack->totals[LS_SHORT_LIVED] = counters->short_lived;
        stack->totals[LS_PEAK] =
            counters->peak_number == profile.peak_number ? counters->at_peak : live_of(counters);
    }
    translator->report->profiled = true;
    ls_timeline_describe(translator, &profile.now, profile.rising);
}
