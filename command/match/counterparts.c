/* Stacks of the same builds are compared line by line. After a rebuild a fingerprint finds a
 * stack's functions again, but one function may allocate on several lines, and those move. So the
 * stacks of one fingerprint are grouped by their lines into sites, and the sites are paired. */
#include "command/match/counterparts.h"

#include "command/match/pairing.h"
#include "scanner/base/sort.h"

/* As many sites as before: lines move, but keep their order. Otherwise figures come before lines,
 * since a new line pushes its neighbour onto another's. */
static const unsigned site_rounds[] = {
    LS_BY(FUNCTIONS) | LS_BY(RANK),
    LS_BY(FUNCTIONS) | LS_BY(BYTES) | LS_BY(BLOCK_COUNT),
    LS_BY(LINES),
    LS_BY(FUNCTIONS),
};

/* The later report's stacks are numbered after the earlier one's. */
struct matcher {
    struct ls_pairing pairing;
    struct ls_arena *arena;
    uint64_t *groups; /* Each stack leads to another of its group, and one to itself. */
    bool *rebuilt;
    size_t first_later, count;
};

static uint64_t group_of(const struct matcher *matcher, uint64_t stack)
{
    uint64_t *groups = matcher->groups;
    while (groups[stack] != stack)
        stack = groups[stack] = groups[groups[stack]];
    return stack;
}

static void join(const struct matcher *matcher, uint64_t stack, uint64_t other)
{
    uint64_t group = group_of(matcher, other);
    matcher->groups[group_of(matcher, stack)] = group;
}

static void find_rebuilt(const struct ls_report *report, const struct ls_report *other,
                         bool *rebuilt, struct ls_arena *arena)
{
    struct ls_map builds = {0};
    LS_FOR_EACH (module, &other->modules)
        if (*module->build_id)
            ls_map_put(&builds, arena, ls_module_key(module), 0);
    bool *common = LS_NEW(arena, bool, report->modules.count);
    for (size_t at = 0; common && at < report->modules.count; at++)
        common[at] = ls_map_get(&builds, ls_module_key(&report->modules.items[at])) != LS_NONE;
    for (size_t at = 0; common && at < report->stacks.count; at++) {
        const struct ls_stack *stack = &report->stacks.items[at];
        for (uint32_t depth = 0; depth < stack->depth; depth++) {
            const struct ls_frame *frame = &report->frames.items[stack->frames[depth]];
            rebuilt[at] |= !frame->is_hook && (frame->module == LS_NONE || !common[frame->module]);
        }
    }
}

/* By source too: an optimiser copies calls, and two runs may go through different copies. */
static void join_unchanged(const struct matcher *matcher, enum ls_level level)
{
    struct ls_map first_with = {0};
    for (size_t at = 0; at < matcher->count; at++) {
        if (matcher->rebuilt[at])
            continue;
        uint64_t key = at < matcher->first_later
                           ? matcher->pairing.earlier.keys[level][at]
                           : matcher->pairing.later.keys[level][at - matcher->first_later];
        uint32_t first = ls_map_get(&first_with, key);
        if (first == LS_NONE)
            ls_map_put(&first_with, matcher->arena, key, (uint32_t)at);
        else
            join(matcher, at, first);
    }
}

struct site {
    uint32_t stack; /* The first. */
    struct ls_amount live;
    LS_VECTOR(uint32_t) lines; /* Innermost first. */
};

static int compare_sites(const void *left, const void *right, const void *context)
{
    const uint64_t *fingerprints = context;
    const struct site *a = left, *b = right;
    int order = ls_order(fingerprints[a->stack], fingerprints[b->stack]);
    for (size_t at = 0; !order && at < a->lines.count && at < b->lines.count; at++)
        order = ls_order(a->lines.items[at], b->lines.items[at]);
    return order;
}

static struct site site_of(const struct ls_report *report, uint32_t stack, struct ls_arena *arena)
{
    struct site site = {.stack = stack};
    struct ls_step_walk walk = {.report = report, .stack = &report->stacks.items[stack]};
    for (struct ls_step step; ls_step_next(&walk, &step);)
        LS_PUSH(arena, &site.lines, ls_step_line(&step));
    return site;
}

/* An entry's rank is its place among those of its fingerprint, and their number. */
static void rank_entries(struct ls_side *side)
{
    struct ls_entry *entries = side->entries.items;
    for (size_t first = 0, end = 0; first < side->entries.count; first = end) {
        while (end < side->entries.count &&
               entries[end].traits[LS_SAME_FUNCTIONS] == entries[first].traits[LS_SAME_FUNCTIONS])
            end++;
        for (size_t at = first; at < end; at++)
            entries[at].traits[LS_SAME_RANK] = ls_key_number(at - first, end - first);
    }
}

static void add_sites(const struct matcher *matcher, struct ls_side *side, size_t first_number)
{
    LS_VECTOR(struct site) sites = {0};
    struct ls_map by_lines = {0};
    for (uint32_t at = 0; at < side->report->stacks.count; at++) {
        if (!matcher->rebuilt[first_number + at])
            continue;
        uint32_t known = ls_map_get(&by_lines, side->keys[LS_SAME_LINES][at]);
        if (known >= sites.count) {
            known = (uint32_t)sites.count;
            if (!LS_PUSH(matcher->arena, &sites, site_of(side->report, at, matcher->arena)))
                return;
            ls_map_put(&by_lines, matcher->arena, side->keys[LS_SAME_LINES][at], known);
        }
        join(matcher, first_number + at, first_number + sites.items[known].stack);
        ls_amount_add(&sites.items[known].live, side->report->stacks.items[at].totals[LS_LIVE]);
    }
    LS_SORT(&sites, compare_sites, side->keys[LS_SAME_FUNCTIONS]);
    LS_FOR_EACH (site, &sites) {
        struct ls_entry entry = ls_entry_of(side, site->stack, LS_LIVE, site->live);
        entry.unpaired = (struct ls_amount){.blocks = 1}; /* A site is paired as a whole. */
        LS_PUSH(matcher->arena, &side->entries, entry);
    }
    rank_entries(side);
}

static void join_rebuilt(struct matcher *matcher)
{
    struct ls_pairing *pairing = &matcher->pairing;
    add_sites(matcher, &pairing->earlier, 0);
    add_sites(matcher, &pairing->later, matcher->first_later);
    for (size_t round = 0; round < LS_COUNT_OF(site_rounds); round++)
        ls_pair_by(pairing, site_rounds[round]);
    ls_pair_by_resemblance(pairing);
    LS_FOR_EACH (pair, &pairing->pairs)
        join(matcher, pair->earlier, matcher->first_later + pair->later);
}

/* What a baseline would pass must not show as growth. So a group whose leaks have grown takes in
 * the stacks that would excuse them, unless the builds are the same and its lines are exact. */
static void join_known_leaks(struct matcher *matcher)
{
    struct ls_pairing *pairing = &matcher->pairing;
    int64_t *growth = LS_NEW(matcher->arena, int64_t, matcher->count);
    if (!growth)
        return;
    ls_pair_leaks(pairing);
    LS_FOR_EACH (entry, &pairing->earlier.entries)
        growth[group_of(matcher, entry->stack)] -= (int64_t)entry->traits[LS_SAME_BLOCK_COUNT];
    LS_FOR_EACH (entry, &pairing->later.entries)
        growth[group_of(matcher, matcher->first_later + entry->stack)] +=
            (int64_t)entry->traits[LS_SAME_BLOCK_COUNT];

    for (bool joined = true; joined;) {
        joined = false;
        LS_FOR_EACH (pair, &pairing->pairs) {
            size_t stack = matcher->first_later + pair->later;
            uint64_t later = group_of(matcher, stack), earlier = group_of(matcher, pair->earlier);
            bool is_exact = !matcher->rebuilt[stack] && !matcher->rebuilt[pair->earlier] &&
                            !pair->by_resemblance;
            if (later == earlier || growth[later] <= 0 || is_exact)
                continue;
            join(matcher, earlier, later);
            growth[later] += growth[earlier];
            joined = true;
        }
    }
}

struct ls_counterparts ls_find_counterparts(const struct ls_report *earlier,
                                            const struct ls_report *later, struct ls_arena *arena)
{
    size_t count = earlier->stacks.count + later->stacks.count;
    struct matcher matcher = {.pairing = ls_pairing_of(earlier, later, arena),
                              .arena = arena,
                              .groups = LS_NEW(arena, uint64_t, count),
                              .rebuilt = LS_NEW(arena, bool, count),
                              .first_later = earlier->stacks.count,
                              .count = count};
    if (arena->failed)
        return (struct ls_counterparts){0};
    for (size_t at = 0; at < count; at++)
        matcher.groups[at] = at;
    find_rebuilt(earlier, later, matcher.rebuilt, arena);
    find_rebuilt(later, earlier, matcher.rebuilt + matcher.first_later, arena);
    join_unchanged(&matcher, LS_SAME_ADDRESSES);
    join_unchanged(&matcher, LS_SAME_SOURCE);
    join_rebuilt(&matcher);
    join_known_leaks(&matcher);
    for (size_t at = 0; at < count; at++)
        matcher.groups[at] = group_of(&matcher, at);
    return (struct ls_counterparts){matcher.groups, matcher.groups + matcher.first_later};
}
