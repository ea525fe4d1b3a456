#include "runtime/record/sampling.h"

#include "hook_support.h"
#include "runtime/stacks/store.h"
#include "scanner/base/hash.h"
#include "scanner/libc/modules.h"

enum { FRACTION_BITS = 24 };

/* ln 2, with that many bits after the point. */
#define LN_2 11629080U

struct ls_sampling ls_sampling;

static struct ls_range loader;
static _Atomic uint64_t draws;

ls_error ls_sampling_start(uint32_t rate)
{
    ls_error refusal = ls_sampling_set_rate(rate);
    if (!rate || refusal)
        return refusal;
    /* Without the counts, every free() looks in the table. */
    ls_table_count_blocks(&ls_runtime.table);
    ls_stacks_expect_few();
    return NULL;
}

ls_error ls_sampling_set_rate(uint32_t rate)
{
    if (rate && ls_runtime.profile)
        return "a profile needs every block";
    if (rate && ls_runtime.oldest_judged)
        return "this process must tell its own blocks from its parent's";
    if (rate && !loader.end) {
        loader = ls_loader_span();
        draws = ls_system_monotonic_ns();
        ls_sampling.walks_heap = true;
    }
    ls_sampling.rate = rate;
    return NULL;
}

/* Where the parent's blocks are not to be judged, they are those without a record. */
void ls_sampling_after_fork(void)
{
    if (ls_runtime.oldest_judged)
        ls_sampling.rate = 0;
    draws += (uint64_t)ls_system_pid() << 40;
    if (ls_current_thread())
        ls_current_thread()->sample_rate = 0;
}

/* -log2(value / 2^32), bit by bit. Floating point would raise flags that the program can see. */
static uint64_t minus_log2(uint32_t value)
{
    unsigned zeroes = (unsigned)__builtin_clz(value);
    uint64_t mantissa = value << zeroes; /* From 1 up to 2, with 31 bits after the point. */
    uint64_t fraction = 0;
    for (unsigned bit = 0; bit < FRACTION_BITS; bit++) {
        mantissa = mantissa * mantissa >> 31;
        fraction = fraction << 1 | mantissa >> 32;
        mantissa >>= mantissa >> 32;
    }
    return ((uint64_t)(zeroes + 1) << FRACTION_BITS) - fraction;
}

/* An exponential distance has no memory, so no pattern in the program can keep in step with it. */
static uint64_t draw_distance(uint32_t rate)
{
    uint64_t number = ++draws;
    /* The table of sites fills up, so it starts afresh once chance has made as many samples. */
    for (size_t site = 0; number % LS_SITES == 0 && site < LS_SITES; site++)
        atomic_store_explicit(&ls_sampling.has_sample[site], false, memory_order_relaxed);
    uint64_t logarithm = minus_log2((uint32_t)ls_hash_word(number) | 1) * LN_2 >> FRACTION_BITS;
    return logarithm * rate >> FRACTION_BITS;
}

/* Whether a block is certain does not depend on the draw, which keeps the estimates unbiased. */
uint32_t ls_sample(struct ls_thread *thread, const uintptr_t *frame_record, size_t size)
{
    uint32_t rate = ls_sampling.rate;
    /* A check must know the blocks that are ignored, and the loader's. */
    if (!rate || thread->block_flags ||
        ls_range_has(loader, ls_plain_code_address(frame_record[1])))
        return 0;
    if (!*ls_site_of(frame_record)) {
        *ls_site_of(frame_record) = true;
        return 0;
    }
    if (thread->sample_rate != rate)
        thread->until_sample = draw_distance(thread->sample_rate = rate);
    if (size < thread->until_sample) {
        thread->until_sample -= size + 1;
        return LS_NOT_SAMPLED;
    }
    thread->until_sample = draw_distance(rate);
    return rate;
}

/* 1 - exp(-x), from that of a small part of x. An empty block counts as one byte, hence the 1. */
double ls_sample_chance(size_t size, uint32_t rate)
{
    enum { HALVINGS = 20, SURE = 40 };
    if (!rate || size / rate >= SURE)
        return 1;
    double part = ((double)size + 1) / rate / (1 << HALVINGS);
    double chance = part - part * part / 2;
    for (int i = 0; i < HALVINGS; i++)
        chance *= 2 - chance;
    return chance;
}
