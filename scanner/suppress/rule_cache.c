#include "scanner/suppress/rule_cache.h"

#include <string.h>

#include "scanner/base/hash.h"

enum { RULE_BITS = 20, RULE_MASK = (1 << RULE_BITS) - 1, PROBES = 8 };

static uint64_t add_text(uint64_t hash, const char *text)
{
    return ls_hash_bytes(text, strlen(text), hash);
}

uint64_t ls_rule_cache_key(const struct ls_report *report, const struct ls_stack *stack,
                           bool direct, uint64_t rules_hash)
{
    uint64_t hash = ls_hash_bytes((bool[]){direct, stack->cut}, 2, rules_hash);
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        const struct ls_frame *frame = &report->frames.items[stack->frames[depth]];
        hash = ls_hash_bytes(&frame->offset, sizeof frame->offset, hash);
        if (frame->module != LS_NONE)
            hash = add_text(add_text(hash, report->modules.items[frame->module].path),
                            report->modules.items[frame->module].build_id);
        /* These have their names from the start. */
        if (frame->symbol_count && (frame->is_hook || frame->module == LS_NONE))
            hash = add_text(hash, frame->symbols->function);
    }
    return hash;
}

static size_t place_of(const struct ls_rule_cache *cache, uint64_t key, size_t probe)
{
    return (key + probe) % LS_COUNT_OF(cache->entries);
}

bool ls_rule_cache_get(const struct ls_rule_cache *cache, uint64_t key, uint32_t *rule)
{
    for (size_t probe = 0; probe < PROBES; probe++) {
        uint64_t entry = cache->entries[place_of(cache, key, probe)];
        if (entry && entry >> RULE_BITS == key >> RULE_BITS) {
            *rule = (uint32_t)(entry & RULE_MASK) - 2;
            return true;
        }
    }
    return false;
}

void ls_rule_cache_put(struct ls_rule_cache *cache, uint64_t key, uint32_t rule)
{
    size_t probe = 0;
    while (probe + 1 < PROBES && cache->entries[place_of(cache, key, probe)])
        probe++;
    if (rule + 2 <= RULE_MASK)
        cache->entries[place_of(cache, key, probe)] = (key & ~(uint64_t)RULE_MASK) | (rule + 2);
}
