#include "runtime/stacks/frame_cache.h"

struct ls_cached_frame ls_frame_cache[1 << LS_FRAME_CACHE_BITS];

static struct ls_short_rule shorten(uint32_t id, const struct ls_frame_rule *rule)
{
    const int32_t word = sizeof(uintptr_t);
    struct ls_short_rule brief = {(uint16_t)(rule->cfa_offset | (rule->way_out == LS_FROM_FP)),
                                  (uint8_t)(rule->return_offset / -word),
                                  (uint8_t)(rule->fp_offset / -word), id};
    struct ls_frame_rule again = ls_rule_from_short(brief);
    bool fits = again.cfa_offset == rule->cfa_offset && again.fp_offset == rule->fp_offset &&
                again.return_offset == rule->return_offset && again.way_out == rule->way_out;
    return fits ? brief : (struct ls_short_rule){.id = id};
}

struct ls_short_rule ls_frame_cache_add(uintptr_t address)
{
    uint32_t id = ls_frame_intern(address);
    /* Generated code goes without notice, and a module may be loaded in its place. */
    if (!id || !ls_code_frame(id)->module)
        return (struct ls_short_rule){.id = id};
    struct ls_short_rule rule = shorten(id, &ls_code_frame(id)->rule);
    uint64_t tag = ls_frame_cache_tag(address);
    if (!(tag >> (64 - LS_CACHED_ID_BITS)) && !(id >> LS_CACHED_ID_BITS)) {
        struct ls_cached_frame *cached = ls_frame_cache_place(address);
        atomic_store_explicit(&cached->key, tag << LS_CACHED_ID_BITS | id, memory_order_release);
        atomic_store_explicit(&cached->rule, rule, memory_order_release);
    }
    return rule;
}

void ls_frame_cache_forget(uint32_t module)
{
    for (size_t i = 0; i < LS_COUNT_OF(ls_frame_cache); i++) {
        uint64_t key = atomic_load_explicit(&ls_frame_cache[i].key, memory_order_acquire);
        if (key && ls_code_frame(key % (1U << LS_CACHED_ID_BITS))->module == module)
            ls_frame_cache[i].key = 0;
    }
}
