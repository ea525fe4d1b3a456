/* Which frame is at an address now, and its rule, at the cost of one cache line. */
#ifndef LS_RUNTIME_STACKS_FRAME_CACHE_H
#define LS_RUNTIME_STACKS_FRAME_CACHE_H

#include "runtime/stacks/frames.h"

enum { LS_FRAME_CACHE_BITS = 14, LS_CACHED_ID_BITS = 30 };

/* The rule of nearly every frame. The saved words are counted down from the CFA. */
struct ls_short_rule {
    _Alignas(uint64_t) uint16_t cfa_offset; /* Plus 1 if from the frame pointer; 0 for no rule. */
    uint8_t return_words, fp_words;
    uint32_t id;
};

/* Threads write the halves without a lock. They belong together if they name the same frame. */
struct ls_cached_frame {
    _Alignas(2 * sizeof(uint64_t)) _Atomic uint64_t key; /* The address's tag, then the id. */
    _Atomic struct ls_short_rule rule;
};

extern struct ls_cached_frame ls_frame_cache[1 << LS_FRAME_CACHE_BITS]
    __attribute__((visibility("hidden")));

/* The tag and the place in the cache together determine the address. */
LS_INLINE uint64_t ls_frame_cache_tag(uintptr_t address)
{
    return address >> LS_FRAME_CACHE_BITS;
}

LS_INLINE struct ls_cached_frame *ls_frame_cache_place(uintptr_t address)
{
    return &ls_frame_cache[(address ^ ls_frame_cache_tag(address)) % LS_COUNT_OF(ls_frame_cache)];
}

/* All zero if the address is not in the cache. */
LS_INLINE struct ls_short_rule ls_frame_if_cached(uintptr_t address)
{
    struct ls_cached_frame *cached = ls_frame_cache_place(address);
    struct ls_short_rule rule = atomic_load_explicit(&cached->rule, memory_order_acquire);
    uint64_t key = atomic_load_explicit(&cached->key, memory_order_relaxed);
    if (LS_LIKELY(key >> LS_CACHED_ID_BITS == ls_frame_cache_tag(address) &&
                  key % (1U << LS_CACHED_ID_BITS) == rule.id))
        return rule;
    return (struct ls_short_rule){0};
}

struct ls_short_rule ls_frame_cache_add(uintptr_t address);

/* The frame at an address inside an instruction. Its id is 0 when memory runs out. */
LS_INLINE struct ls_short_rule ls_frame_at(uintptr_t address)
{
    struct ls_short_rule rule = ls_frame_if_cached(address);
    return LS_LIKELY(rule.id) ? rule : ls_frame_cache_add(address);
}

LS_INLINE struct ls_frame_rule ls_rule_from_short(struct ls_short_rule rule)
{
    const int32_t word = sizeof(uintptr_t);
    return (struct ls_frame_rule){rule.cfa_offset & ~1, rule.return_words * -word,
                                  rule.fp_words * -word,
                                  rule.cfa_offset & 1 ? LS_FROM_FP : LS_FROM_SP};
}

void ls_frame_cache_forget(uint32_t module);

#endif
