/* Each sample stands for 1 / chance blocks of its stack, which is Horvitz and Thompson's unbiased
 * estimate. It also says which sampled stack a kind of leak resembles. */
#include "runtime/check/walk.h"
#include "runtime/record/sampling.h"
#include "scanner/base/hash.h"
#include "scanner/base/sort.h"

/* So that sums of many reports still fit. */
#define LARGEST_FIGURE 0x1p52

struct sum {
    double bytes, blocks, bytes_variance, blocks_variance;
};

struct tally {
    uint32_t stack; /* In the report. */
    struct sum live, leaked;
};

struct estimator {
    struct ls_job *job;
    struct ls_map by_stack, by_pair;
    LS_VECTOR(struct tally) tallies;
    /* The leaked blocks of each stack and kind, and of each kind the pair with the most. */
    LS_VECTOR(struct pair {
        uint32_t stack;
        double blocks;
    })
    pairs;
    uint32_t *best_pairs; /* Plus one. */
};

static void count(struct sum *sum, const struct ls_sampled_block *block)
{
    double size = (double)block->size;
    double weight = 1 / ls_sample_chance(block->size, block->rate);
    sum->blocks += weight;
    sum->bytes += weight * size;
    sum->blocks_variance += weight * (weight - 1);
    sum->bytes_variance += weight * (weight - 1) * size * size;
}

static int64_t rounded(double figure)
{
    return (int64_t)(figure < LARGEST_FIGURE ? figure + 0.5 : LARGEST_FIGURE);
}

static struct ls_estimate estimate_of(struct sum sum)
{
    return (struct ls_estimate){{rounded(sum.bytes), rounded(sum.blocks)},
                                {rounded(sum.bytes_variance), rounded(sum.blocks_variance)}};
}

static struct tally *tally_of(struct estimator *estimator, uint32_t stack)
{
    struct ls_job *job = estimator->job;
    uint32_t at = ls_map_get(&estimator->by_stack, stack);
    if (at == LS_NONE) {
        at = (uint32_t)estimator->tallies.count;
        struct tally fresh = {.stack = ls_translate_stack_index(&job->translator, stack)};
        if (!LS_PUSH(&job->arena, &estimator->tallies, fresh))
            return NULL;
        ls_map_put(&estimator->by_stack, &job->arena, stack, at);
    }
    return job->arena.failed ? NULL : &estimator->tallies.items[at];
}

static void count_pair(struct estimator *estimator, const struct ls_sampled_block *block,
                       uint32_t stack)
{
    struct ls_arena *arena = &estimator->job->arena;
    uint64_t key = (uint64_t)block->kind << 32 | stack;
    uint32_t at = ls_map_get(&estimator->by_pair, key);
    if (at == LS_NONE) {
        at = (uint32_t)estimator->pairs.count;
        if (!LS_PUSH(arena, &estimator->pairs, (struct pair){stack, 0}))
            return;
        ls_map_put(&estimator->by_pair, arena, key, at);
    }
    struct pair *pairs = estimator->pairs.items;
    if (arena->failed || !pairs)
        return;
    pairs[at].blocks += 1 / ls_sample_chance(block->size, block->rate);
    uint32_t *best = &estimator->best_pairs[block->kind - estimator->job->walked->kinds.first];
    if (!*best || pairs[*best - 1].blocks < pairs[at].blocks)
        *best = at + 1;
}

/* The same in every process, so that it outlasts a merge. */
static uint64_t likeness_of(const struct ls_report *report, const struct ls_stack *stack)
{
    uint64_t hash = 0;
    for (uint32_t depth = 0; depth < stack->depth; depth++)
        hash = ls_hash_bytes(&report->frames.items[stack->frames[depth]].offset, sizeof hash, hash);
    return hash | 1;
}

static void liken(const struct estimator *estimator, uint32_t kind, uint32_t stack)
{
    struct ls_job *job = estimator->job;
    uint32_t at = ls_kind_describe(&job->walked->kinds, kind, &job->report);
    struct ls_stack *stacks = job->report.stacks.items;
    if (at == LS_NONE || stacks[at].likeness)
        return;
    if (!stacks[stack].likeness)
        stacks[stack].likeness = likeness_of(&job->report, &stacks[stack]);
    stacks[at].likeness = stacks[stack].likeness;
}

static void liken_kinds(struct estimator *estimator, const struct ls_leaks *leaks)
{
    const struct ls_kinds *kinds = &estimator->job->walked->kinds;
    uint32_t *best = estimator->best_pairs;
    /* Only blocks without a stack were told apart as nodes. */
    for (uint32_t at = 0; at < kinds->list.count; at++)
        if (best[at] && kinds->list.items[at].as_node != LS_NONE)
            best[kinds->list.items[at].as_node] = best[at];
    for (size_t i = 0; i < leaks->count; i++) {
        uint32_t kind = leaks->items[i].stack;
        if (kind >= kinds->first && best[kind - kinds->first])
            liken(estimator, kind, estimator->pairs.items[best[kind - kinds->first] - 1].stack);
    }
}

void ls_job_estimate(struct ls_job *job, const struct ls_leaks *leaks)
{
    const struct ls_walked_heap *heap = job->walked;
    struct estimator estimator = {
        .job = job, .best_pairs = LS_NEW(&job->arena, uint32_t, heap->kinds.list.count + 1)};
    struct tally *tally;
    for (size_t i = 0; ls_job_wants_snapshot(job) && i < heap->sampled.count; i++)
        if ((tally = tally_of(&estimator, heap->sampled.items[i].stack)))
            count(&tally->live, &heap->sampled.items[i]);
    for (size_t i = 0; i < leaks->count; i++) {
        const struct ls_leak *leak = &leaks->items[i];
        size_t before = LS_COUNT_UP_TO(&heap->sampled, leak->address);
        const struct ls_sampled_block *block = before ? &heap->sampled.items[before - 1] : NULL;
        if (!block || block->address != leak->address ||
            !(tally = tally_of(&estimator, block->stack)))
            continue;
        count_pair(&estimator, block, tally->stack);
        if (!job->request->only_new || !(leak->flags & LS_BLOCK_REPORTED))
            count(&tally->leaked, block);
    }
    if (job->arena.failed)
        return;
    LS_FOR_EACH (each, &estimator.tallies) {
        job->report.stacks.items[each->stack].estimated_live = estimate_of(each->live);
        job->report.stacks.items[each->stack].estimated_leaks = estimate_of(each->leaked);
    }
    liken_kinds(&estimator, leaks);
}
