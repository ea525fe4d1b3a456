#include "scanner/match/known_leaks.h"

#include <inttypes.h>
#include <string.h>

#include "scanner/base/hash.h"
#include "scanner/base/map.h"
#include "scanner/match/resemblance.h"
#include "scanner/names/function_names.h"

/* Resemblance has no key to look up. Leaks beyond this many comparisons count as new. */
enum { MOST_COMPARISONS = 4000000 };

/* What two leaks can have in common. */
enum trait { ADDRESSES, FUNCTIONS, LINES, KIND, BLOCK_SIZE, BLOCK_COUNT, TRAIT_COUNT };
#define BY(trait) (1U << (trait))

/* The last round alone decides how many blocks are known. Those before it see to it that the
 * excess is charged to the right call when a function has several. */
static const unsigned rounds[] = {
    BY(ADDRESSES) | BY(KIND),
    BY(ADDRESSES),
    BY(FUNCTIONS) | BY(KIND) | BY(BLOCK_SIZE) | BY(BLOCK_COUNT) | BY(LINES),
    BY(FUNCTIONS) | BY(KIND) | BY(BLOCK_SIZE) | BY(BLOCK_COUNT),
    BY(FUNCTIONS) | BY(BLOCK_SIZE) | BY(LINES),
    BY(FUNCTIONS) | BY(BLOCK_SIZE),
    BY(FUNCTIONS) | BY(LINES),
    BY(FUNCTIONS),
};

struct leak {
    struct ls_stack *stack;
    enum ls_total kind;
    struct ls_amount unpaired;
    uint64_t traits[TRAIT_COUNT];
    uint32_t next; /* The next known leak with the same key in this round, or LS_NONE. */
    struct ls_call_path path;
};

struct leaks {
    const struct ls_report *report;
    struct leak *items;
    size_t count, capacity;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return ls_hash_bytes(&word, sizeof word, hash);
}

/* The same only for one build, but there even if just one of the reports has names. */
static uint64_t hash_addresses(const struct ls_report *report, const struct ls_stack *stack,
                               uint64_t fingerprint)
{
    uint64_t hash = stack->depth > 1 ? 0 : fingerprint;
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        const struct ls_frame *frame = &report->frames.items[stack->frames[depth]];
        if (frame->is_hook || frame->module == LS_NONE)
            continue;
        const char *build_id = report->modules.items[frame->module].build_id;
        hash = *build_id ? ls_hash_bytes(build_id, strlen(build_id), hash) : mix(hash, fingerprint);
        hash = mix(hash, frame->offset);
    }
    return hash ? hash : fingerprint;
}

static uint64_t hash_lines(const struct ls_report *report, const struct ls_stack *stack)
{
    uint64_t hash = 0;
    struct ls_step_walk walk = {.report = report, .stack = stack};
    for (struct ls_step step; ls_step_next(&walk, &step);)
        hash = mix(hash, step.symbol ? step.symbol->line : 0);
    return hash;
}

static void collect(struct leaks *leaks, enum ls_total kind, struct ls_arena *scratch)
{
    const struct ls_report *report = leaks->report;
    LS_FOR_EACH (stack, &report->stacks) {
        struct ls_amount amount = stack->totals[kind];
        if (amount.blocks <= 0 || amount.bytes < 0)
            continue;
        uint64_t fingerprint = ls_stack_fingerprint(report, stack);
        struct leak leak = {.stack = stack, .kind = kind, .unpaired = amount};
        leak.traits[ADDRESSES] = hash_addresses(report, stack, fingerprint);
        leak.traits[FUNCTIONS] = fingerprint;
        leak.traits[LINES] = hash_lines(report, stack);
        leak.traits[KIND] = kind;
        leak.traits[BLOCK_SIZE] = (uint64_t)(amount.bytes / amount.blocks);
        leak.traits[BLOCK_COUNT] = (uint64_t)amount.blocks;
        LS_PUSH(scratch, leaks, leak);
    }
}

static int64_t share(int64_t whole, int64_t part, int64_t parts)
{
    return (int64_t)((__int128)whole * part / parts);
}

static void pair(struct ls_amount *found, struct ls_amount *known)
{
    int64_t blocks = found->blocks < known->blocks ? found->blocks : known->blocks;
    int64_t known_bytes = share(known->bytes, blocks, known->blocks);
    /* The further blocks have the bytes beyond the known ones, unless blocks have shrunk. */
    bool bytes_are_beyond = blocks < found->blocks && known_bytes < found->bytes;
    found->bytes -= bytes_are_beyond ? known_bytes : share(found->bytes, blocks, found->blocks);
    found->blocks -= blocks;
    ls_amount_add(known, (struct ls_amount){-known_bytes, -blocks});
}

static uint64_t key_of(const struct leak *leak, unsigned traits)
{
    uint64_t key = 0;
    for (unsigned trait = 0; trait < TRAIT_COUNT; trait++)
        if (traits & BY(trait))
            key = mix(key, leak->traits[trait]);
    return key;
}

/* Maps each key to the first of a chain of unpaired leaks. */
static struct ls_map chain_by_key(struct leaks *known, unsigned traits, struct ls_arena *scratch)
{
    struct ls_map chains = {0};
    for (size_t at = known->count; at-- > 0;) {
        if (!known->items[at].unpaired.blocks)
            continue;
        uint64_t key = key_of(&known->items[at], traits);
        known->items[at].next = ls_map_get(&chains, key);
        ls_map_put(&chains, scratch, key, (uint32_t)at);
    }
    return chains;
}

static void pair_by(unsigned traits, struct leaks *found, struct leaks *known,
                    struct ls_arena *scratch)
{
    struct ls_map chains = chain_by_key(known, traits, scratch);
    LS_FOR_EACH (leak, found) {
        uint64_t key = key_of(leak, traits);
        for (uint32_t at = ls_map_get(&chains, key); at < known->count && leak->unpaired.blocks;
             at = known->items[at].next) {
            if (known->items[at].unpaired.blocks)
                pair(&leak->unpaired, &known->items[at].unpaired);
            /* What went before is used up, so that no chain is walked twice. */
            ls_map_put(&chains, scratch, key, at);
        }
    }
}

/* Gives whether there are any. */
static bool trace_unpaired(struct leaks *leaks, struct ls_arena *scratch)
{
    bool any = false;
    LS_FOR_EACH (leak, leaks) {
        if (leak->unpaired.blocks)
            leak->path = ls_call_path_of(leaks->report, leak->stack, scratch);
        any |= leak->unpaired.blocks != 0;
    }
    return any;
}

static void pair_by_paths(struct leaks *found, struct leaks *known, struct ls_arena *scratch)
{
    struct ls_map chains = chain_by_key(known, BY(BLOCK_SIZE), scratch);
    long budget = MOST_COMPARISONS;
    LS_FOR_EACH (leak, found) {
        uint32_t first = ls_map_get(&chains, key_of(leak, BY(BLOCK_SIZE)));
        for (uint32_t *link = &first;
             *link < known->count && leak->unpaired.blocks && budget-- > 0;) {
            struct leak *candidate = &known->items[*link];
            if (candidate->unpaired.blocks && ls_call_paths_resemble(&leak->path, &candidate->path))
                pair(&leak->unpaired, &candidate->unpaired);
            if (candidate->unpaired.blocks)
                link = &candidate->next;
            else
                *link = candidate->next;
        }
    }
}

/* Only a known leak that has otherwise vanished, and had blocks of the same size, can excuse. */
static void pair_by_resemblance(struct leaks *found, struct leaks *known, struct ls_arena *scratch)
{
    if (!trace_unpaired(known, scratch) || !trace_unpaired(found, scratch))
        return;
    pair_by_paths(found, known, scratch);
    LS_FOR_EACH (leak, found)
        ls_call_path_drop_cxx_library(&leak->path);
    LS_FOR_EACH (leak, known)
        ls_call_path_drop_cxx_library(&leak->path);
    pair_by_paths(found, known, scratch);
}

static struct ls_amount scaled(struct ls_amount amount, int64_t part, int64_t parts)
{
    int64_t blocks = share(amount.blocks, part, parts);
    return (struct ls_amount){blocks ? share(amount.bytes, blocks, amount.blocks) : 0, blocks};
}

static void keep_only_unpaired(const struct leaks *found, struct ls_baseline_outcome *outcome)
{
    bool any_indirect = false;
    LS_FOR_EACH (leak, found)
        any_indirect |= leak->kind == LS_INDIRECT && leak->unpaired.blocks;
    LS_FOR_EACH (leak, found) {
        struct ls_amount *totals = leak->stack->totals;
        struct ls_amount all = totals[leak->kind];
        outcome->known.bytes += all.bytes - leak->unpaired.bytes;
        outcome->known.blocks += all.blocks - leak->unpaired.blocks;
        totals[leak->kind] = leak->unpaired;
        if (leak->kind != LS_DIRECT)
            continue;
        totals[LS_HELD] =
            scaled(totals[LS_HELD], any_indirect ? leak->unpaired.blocks : 0, all.blocks);
        totals[LS_CYCLE] = scaled(totals[LS_CYCLE], leak->unpaired.blocks, all.blocks);
    }
}

/* The first two of the program's own functions, since the first is often a wrapper. */
static const char *describe_stack(const struct ls_report *report, const struct ls_stack *stack,
                                  struct ls_arena *arena)
{
    const char *text = "";
    struct ls_step_walk walk = {.report = report, .stack = stack};
    for (struct ls_step step; ls_step_next(&walk, &step);) {
        const struct ls_symbol *symbol = step.symbol;
        if (!symbol || step.frame->is_hook || ls_is_cxx_library(symbol->file))
            continue;
        if (*text)
            return ls_arena_format(arena, "%s, called from %s", text, symbol->function);
        text = symbol->line ? ls_arena_format(arena, "%s (%s:%" PRIu32 ")", symbol->function,
                                              ls_file_name(symbol->file), symbol->line)
                            : symbol->function;
    }
    return *text ? text : "code without names";
}

static bool passes_through(const struct ls_report *report, const struct ls_stack *stack,
                           const char *program)
{
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        uint32_t module = report->frames.items[stack->frames[depth]].module;
        if (module != LS_NONE &&
            !strcmp(ls_file_name(report->modules.items[module].path), ls_file_name(program)))
            return true;
    }
    return false;
}

static void list_fixed(const struct leaks *known, const char *program, struct ls_arena *arena,
                       struct ls_baseline_outcome *outcome)
{
    outcome->of_many_processes = known->report->processes > 1;
    LS_FOR_EACH (leak, known) {
        if (!leak->unpaired.blocks ||
            (outcome->of_many_processes && !passes_through(known->report, leak->stack, program)))
            continue;
        ls_amount_add(&outcome->fixed, leak->unpaired);
        LS_PUSH(arena, &outcome->fixed_places,
                ls_arena_format(arena, "%" PRId64 " byte(s) in %" PRId64 " object(s) from %s",
                                leak->unpaired.bytes, leak->unpaired.blocks,
                                describe_stack(known->report, leak->stack, arena)));
    }
}

bool ls_subtract_known_leaks(struct ls_report *report, const struct ls_report *baseline,
                             struct ls_arena *arena, struct ls_baseline_outcome *outcome)
{
    struct ls_arena scratch = {0};
    struct leaks known = {.report = baseline};
    struct leaks found = {.report = report};
    struct leaks suppressed = {.report = report};
    collect(&known, LS_DIRECT, &scratch);
    collect(&known, LS_INDIRECT, &scratch);
    collect(&found, LS_DIRECT, &scratch);
    collect(&found, LS_INDIRECT, &scratch);
    collect(&suppressed, LS_SUPPRESSED, &scratch);
    for (size_t round = 0; round < LS_COUNT_OF(rounds); round++)
        pair_by(rounds[round], &found, &known, &scratch);
    /* A leak that is now suppressed has not been fixed. */
    pair_by(BY(FUNCTIONS), &suppressed, &known, &scratch);
    pair_by_resemblance(&found, &known, &scratch);

    bool done = !scratch.failed;
    *outcome = (struct ls_baseline_outcome){0};
    if (done)
        keep_only_unpaired(&found, outcome);
    /* A report that leaves leaks out cannot tell that one is gone. */
    if (done && !report->only_new && !report->problems.count)
        list_fixed(&known, report->program, arena, outcome);
    ls_arena_release(&scratch);
    return done;
}
