#include "command/match/pairing.h"

/* Resemblance has no key to look up. What lies beyond this many comparisons stays unpaired. */
enum { MOST_COMPARISONS = 4000000 };

/* The last round alone decides how many blocks are known. Those before it see to it that the
 * excess is charged to the right call when a function has several. */
static const unsigned leak_rounds[] = {
    LS_BY(ADDRESSES) | LS_BY(KIND),
    LS_BY(ADDRESSES),
    LS_BY(LINES) | LS_BY(KIND) | LS_BY(BLOCK_SIZE) | LS_BY(BLOCK_COUNT),
    LS_BY(FUNCTIONS) | LS_BY(KIND) | LS_BY(BLOCK_SIZE) | LS_BY(BLOCK_COUNT),
    LS_BY(LINES) | LS_BY(BLOCK_SIZE),
    LS_BY(FUNCTIONS) | LS_BY(BLOCK_SIZE),
    LS_BY(LINES),
    LS_BY(FUNCTIONS),
};

struct ls_pairing ls_pairing_of(const struct ls_report *earlier, const struct ls_report *later,
                                struct ls_arena *arena)
{
    struct ls_pairing pairing = {.arena = arena, .earlier.report = earlier, .later.report = later};
    for (enum ls_level level = 0; level <= LS_SAME_FUNCTIONS; level++) {
        pairing.earlier.keys[level] = ls_stack_keys(earlier, level, arena);
        pairing.later.keys[level] = ls_stack_keys(later, level, arena);
    }
    return pairing;
}

struct ls_entry ls_entry_of(const struct ls_side *side, uint32_t stack, enum ls_total kind,
                            struct ls_amount amount)
{
    struct ls_entry entry = {.stack = stack, .kind = kind, .unpaired = amount};
    for (enum ls_level level = 0; level <= LS_SAME_FUNCTIONS; level++)
        entry.traits[level] = side->keys[level] ? side->keys[level][stack] : 0;
    entry.traits[LS_SAME_KIND] = kind;
    entry.traits[LS_SAME_BLOCK_SIZE] = amount.blocks ? (uint64_t)(amount.bytes / amount.blocks) : 0;
    entry.traits[LS_SAME_BLOCK_COUNT] = (uint64_t)amount.blocks;
    entry.traits[LS_SAME_BYTES] = (uint64_t)amount.bytes;
    return entry;
}

static void pair(struct ls_pairing *pairing, struct ls_entry *earlier, struct ls_entry *later,
                 bool by_resemblance)
{
    struct ls_amount *known = &earlier->unpaired, *found = &later->unpaired;
    int64_t blocks = found->blocks < known->blocks ? found->blocks : known->blocks;
    int64_t known_bytes = ls_share(known->bytes, blocks, known->blocks);
    /* The further blocks have the bytes beyond the known ones, unless blocks have shrunk. */
    bool bytes_are_beyond = blocks < found->blocks && known_bytes < found->bytes;
    found->bytes -= bytes_are_beyond ? known_bytes : ls_share(found->bytes, blocks, found->blocks);
    found->blocks -= blocks;
    ls_amount_add(known, (struct ls_amount){-known_bytes, -blocks});
    if (later->kind != LS_SUPPRESSED)
        LS_PUSH(pairing->arena, &pairing->pairs,
                (struct ls_pair){earlier->stack, later->stack, by_resemblance});
}

static uint64_t key_of(const struct ls_entry *entry, unsigned traits)
{
    uint64_t key = 0;
    for (unsigned trait = 0; trait < LS_TRAIT_COUNT; trait++)
        if (traits & 1U << trait)
            key = ls_key_number(key, entry->traits[trait]);
    return key;
}

/* Maps each key to the first of a chain of unpaired entries. */
static struct ls_map chain_by_key(struct ls_side *side, unsigned traits, struct ls_arena *arena)
{
    struct ls_map chains = {0};
    for (size_t at = side->entries.count; at-- > 0;) {
        struct ls_entry *entry = &side->entries.items[at];
        if (!entry->unpaired.blocks)
            continue;
        uint64_t key = key_of(entry, traits);
        entry->next = ls_map_get(&chains, key);
        ls_map_put(&chains, arena, key, (uint32_t)at);
    }
    return chains;
}

void ls_pair_by(struct ls_pairing *pairing, unsigned traits)
{
    struct ls_entry *earlier = pairing->earlier.entries.items;
    struct ls_map chains = chain_by_key(&pairing->earlier, traits, pairing->arena);
    LS_FOR_EACH (later, &pairing->later.entries) {
        uint64_t key = key_of(later, traits);
        for (uint32_t at = ls_map_get(&chains, key);
             at < pairing->earlier.entries.count && later->unpaired.blocks; at = earlier[at].next) {
            if (earlier[at].unpaired.blocks)
                pair(pairing, &earlier[at], later, false);
            /* What went before is used up, so that no chain is walked twice. */
            ls_map_put(&chains, pairing->arena, key, at);
        }
    }
}

/* Gives whether there are any. */
static bool trace_unpaired(struct ls_side *side, struct ls_arena *arena)
{
    bool any = false;
    LS_FOR_EACH (entry, &side->entries) {
        if (entry->unpaired.blocks)
            entry->path =
                ls_call_path_of(side->report, &side->report->stacks.items[entry->stack], arena);
        any |= entry->unpaired.blocks != 0;
    }
    return any;
}

static void pair_by_paths(struct ls_pairing *pairing)
{
    struct ls_map chains = chain_by_key(&pairing->earlier, LS_BY(BLOCK_SIZE), pairing->arena);
    long budget = MOST_COMPARISONS;
    LS_FOR_EACH (later, &pairing->later.entries) {
        uint32_t first = ls_map_get(&chains, key_of(later, LS_BY(BLOCK_SIZE)));
        for (uint32_t *link = &first;
             *link < pairing->earlier.entries.count && later->unpaired.blocks && budget-- > 0;) {
            struct ls_entry *earlier = &pairing->earlier.entries.items[*link];
            if (earlier->unpaired.blocks && ls_call_paths_resemble(&later->path, &earlier->path))
                pair(pairing, earlier, later, true);
            if (earlier->unpaired.blocks)
                link = &earlier->next;
            else
                *link = earlier->next;
        }
    }
}

/* This is weak evidence, so the blocks must also be of the same size. */
void ls_pair_by_resemblance(struct ls_pairing *pairing)
{
    if (!trace_unpaired(&pairing->earlier, pairing->arena) ||
        !trace_unpaired(&pairing->later, pairing->arena))
        return;
    pair_by_paths(pairing);
    LS_FOR_EACH (entry, &pairing->earlier.entries)
        ls_call_path_drop_cxx_library(&entry->path);
    LS_FOR_EACH (entry, &pairing->later.entries)
        ls_call_path_drop_cxx_library(&entry->path);
    pair_by_paths(pairing);
}

static void add_entries(struct ls_side *side, enum ls_total kind, struct ls_arena *arena)
{
    for (uint32_t at = 0; at < side->report->stacks.count; at++) {
        struct ls_amount amount = side->report->stacks.items[at].totals[kind];
        if (amount.blocks > 0 && amount.bytes >= 0)
            LS_PUSH(arena, &side->entries, ls_entry_of(side, at, kind, amount));
    }
}

static void take_leaks(struct ls_side *side, struct ls_arena *arena)
{
    side->entries.count = 0;
    add_entries(side, LS_DIRECT, arena);
    add_entries(side, LS_INDIRECT, arena);
}

void ls_pair_leaks(struct ls_pairing *pairing)
{
    pairing->pairs.count = 0;
    take_leaks(&pairing->earlier, pairing->arena);
    take_leaks(&pairing->later, pairing->arena);
    for (size_t round = 0; round < LS_COUNT_OF(leak_rounds); round++)
        ls_pair_by(pairing, leak_rounds[round]);

    /* A leak that is now suppressed is not gone. */
    size_t leaks = pairing->later.entries.count;
    add_entries(&pairing->later, LS_SUPPRESSED, pairing->arena);
    ls_pair_by(pairing, LS_BY(FUNCTIONS));
    pairing->later.entries.count = leaks;

    ls_pair_by_resemblance(pairing);
}
