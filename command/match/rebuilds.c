/* A fingerprint finds a stack's functions again after a rebuild, but one function may allocate on
 * several lines, and those move. So the stacks of one fingerprint are grouped by their lines into
 * sites, and the sites of the two reports are paired. */
#include "command/match/rebuilds.h"

#include "command/match/identity.h"
#include "scanner/base/map.h"
#include "scanner/base/sort.h"
#include "scanner/match/fingerprint.h"

struct candidate {
    uint64_t fingerprint;
    bool is_after;
    LS_VECTOR(uint32_t) lines; /* Innermost first. */
    const struct ls_stack *stack;
    uint64_t *key;
};

/* The candidates of one report that agree in fingerprint and lines. */
struct site {
    const struct candidate *first, *end;
    struct ls_amount live;
    uint32_t next_alike; /* While pairing: a later site with the same trait. */
    bool paired;
};

struct matcher {
    struct ls_arena *arena;
    LS_VECTOR(struct candidate) candidates;
    LS_VECTOR(struct site) sites;
};

/* For each module, whether the other report is known to have the same build of it. */
static bool *find_common_modules(const struct ls_report *report, const struct ls_report *other,
                                 struct ls_arena *arena)
{
    struct ls_map builds = {0};
    LS_FOR_EACH (module, &other->modules)
        if (*module->build_id)
            ls_map_put(&builds, arena, ls_module_key(module), 0);
    bool *common = LS_NEW(arena, bool, report->modules.count);
    for (size_t at = 0; common && at < report->modules.count; at++)
        common[at] = ls_map_get(&builds, ls_module_key(&report->modules.items[at])) != LS_NONE;
    return common;
}

static bool is_rebuilt(const struct ls_report *report, const struct ls_stack *stack,
                       const bool *common)
{
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        const struct ls_frame *frame = &report->frames.items[stack->frames[depth]];
        if (!frame->is_hook && (frame->module == LS_NONE || !common[frame->module]))
            return true;
    }
    return false;
}

static void add_candidates(struct matcher *matcher, struct ls_keyed_report side,
                           const struct ls_report *other, bool is_after)
{
    const bool *common = find_common_modules(side.report, other, matcher->arena);
    for (size_t at = 0; common && at < side.report->stacks.count; at++) {
        const struct ls_stack *stack = &side.report->stacks.items[at];
        if (!is_rebuilt(side.report, stack, common))
            continue;
        struct candidate candidate = {.fingerprint = ls_stack_fingerprint(side.report, stack),
                                      .is_after = is_after,
                                      .stack = stack,
                                      .key = &side.stack_keys[at]};
        struct ls_step_walk walk = {.report = side.report, .stack = stack};
        for (struct ls_step step; ls_step_next(&walk, &step);)
            LS_PUSH(matcher->arena, &candidate.lines, step.symbol ? step.symbol->line : 0);
        LS_PUSH(matcher->arena, &matcher->candidates, candidate);
    }
}

static int compare_candidates(const void *left, const void *right, const void *context)
{
    (void)context;
    const struct candidate *a = left, *b = right;
    int order = ls_order(a->fingerprint, b->fingerprint);
    if (!order)
        order = ls_order(a->is_after, b->is_after);
    for (size_t at = 0; !order && at < a->lines.count && at < b->lines.count; at++)
        order = ls_order(a->lines.items[at], b->lines.items[at]);
    return order;
}

static void group_into_sites(struct matcher *matcher)
{
    LS_SORT(&matcher->candidates, compare_candidates, NULL);
    struct site *site = NULL;
    LS_FOR_EACH (candidate, &matcher->candidates) {
        if (!site || compare_candidates(site->first, candidate, NULL) != 0) {
            if (!LS_PUSH(matcher->arena, &matcher->sites, (struct site){.first = candidate}))
                return;
            site = &matcher->sites.items[matcher->sites.count - 1];
        }
        site->end = candidate + 1;
        ls_amount_add(&site->live, candidate->stack->totals[LS_LIVE]);
    }
}

static void pair(struct site *before, struct site *after)
{
    uint64_t key = *after->first->key;
    for (const struct candidate *each = before->first; each < before->end; each++)
        *each->key = key;
    for (const struct candidate *each = after->first; each < after->end; each++)
        *each->key = key;
    before->paired = after->paired = true;
}

typedef uint64_t trait_fn(const struct site *site);

static uint64_t same_figures(const struct site *site)
{
    return ls_key_number((uint64_t)site->live.bytes, (uint64_t)site->live.blocks);
}

static uint64_t same_lines(const struct site *site)
{
    uint64_t key = 0;
    LS_FOR_EACH (line, &site->first->lines)
        key = ls_key_number(key, *line);
    return key;
}

static uint64_t any_site(const struct site *site)
{
    (void)site;
    return 0;
}

/* The sites of one fingerprint, each report's in the order of their lines. */
struct family {
    struct site *before, *after;
    uint32_t before_count, after_count;
};

/* Pairs the unpaired sites that have a trait in common, in order. */
static void pair_by(struct family family, trait_fn *trait, struct ls_arena *arena)
{
    struct ls_map first_alike = {0}; /* Counts from 1, and has 0 for none. */
    for (uint32_t at = family.before_count; at > 0; at--) {
        struct site *site = &family.before[at - 1];
        if (site->paired)
            continue;
        uint32_t next = ls_map_get(&first_alike, trait(site));
        site->next_alike = next == LS_NONE ? 0 : next;
        ls_map_put(&first_alike, arena, trait(site), at);
    }
    for (struct site *site = family.after; site < family.after + family.after_count; site++) {
        uint32_t alike = site->paired ? 0 : ls_map_get(&first_alike, trait(site));
        if (alike == 0 || alike == LS_NONE)
            continue;
        pair(&family.before[alike - 1], site);
        ls_map_put(&first_alike, arena, trait(site), family.before[alike - 1].next_alike);
    }
}

static void pair_family(struct family family, struct ls_arena *arena)
{
    /* As many sites as before: lines move, but keep their order. */
    if (family.before_count == family.after_count) {
        for (uint32_t at = 0; at < family.before_count; at++)
            pair(&family.before[at], &family.after[at]);
    } else if (family.before_count && family.after_count) {
        /* Figures come before lines, since a new line pushes its neighbour onto another's. */
        pair_by(family, same_figures, arena);
        pair_by(family, same_lines, arena);
        pair_by(family, any_site, arena);
    }
}

void ls_match_rebuilt_stacks(struct ls_keyed_report before, struct ls_keyed_report after,
                             struct ls_arena *arena)
{
    struct matcher matcher = {.arena = arena};
    add_candidates(&matcher, before, after.report, false);
    add_candidates(&matcher, after, before.report, true);
    group_into_sites(&matcher);

    for (size_t at = 0; at < matcher.sites.count;) {
        struct family family = {.before = &matcher.sites.items[at]};
        for (; at < matcher.sites.count; at++) {
            const struct candidate *next = matcher.sites.items[at].first;
            if (next->fingerprint != family.before->first->fingerprint)
                break;
            ++*(next->is_after ? &family.after_count : &family.before_count);
        }
        family.after = family.before + family.before_count;
        pair_family(family, arena);
    }
}
