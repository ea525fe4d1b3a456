#include <immintrin.h>

#include "scanner/cpu/x86_64/extensions.h"
#include "scanner/mark/filter.h"

enum { LANES = 4, STEP = 3 * LANES, ALL_LANES = (1 << LANES) - 1 };

/* AVX2 compares only signed numbers, so both sides are shifted by half the range. */
#define HALF (1ULL << 63)

__attribute__((target("avx2"))) static uint64_t filter_avx2(const uintptr_t *words, size_t count,
                                                            struct ls_range bounds, uintptr_t mask)
{
    if (count < LANES)
        return ls_filter_portable(words, count, bounds, mask);
    const uint64_t length = bounds.end - bounds.start;
    const __m256i start = _mm256_set1_epi64x((long long)(bounds.start ^ HALF));
    const __m256i span = _mm256_set1_epi64x((long long)(length ^ HALF));
    const __m256i kept = _mm256_set1_epi64x((long long)mask);
    uint64_t hits = 0;
    /* The last loads overlap. That spares small blocks a tail, whose length no branch predictor
     * can guess. */
    for (size_t at = 0; at < count; at += STEP) {
#pragma GCC unroll 3
        for (size_t lane = 0; lane < STEP; lane += LANES) {
            size_t first = ls_min(at + lane, count - LANES);
            __m256i value =
                _mm256_and_si256(_mm256_loadu_si256((const __m256i *)(words + first)), kept);
            __m256i inside = _mm256_cmpgt_epi64(span, _mm256_sub_epi64(value, start));
            hits |= (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(inside)) << first;
        }
    }
    return hits;
}

/* For each set of lanes, the order of half-words that brings those lanes to the front. */
#define LANE(n) 2 * (n), 2 * (n) + 1
static _Alignas(32) const uint32_t to_front[1 << LANES][2 * LANES] = {
    {0},
    {LANE(0)},
    {LANE(1)},
    {LANE(0), LANE(1)},
    {LANE(2)},
    {LANE(0), LANE(2)},
    {LANE(1), LANE(2)},
    {LANE(0), LANE(1), LANE(2)},
    {LANE(3)},
    {LANE(0), LANE(3)},
    {LANE(1), LANE(3)},
    {LANE(0), LANE(1), LANE(3)},
    {LANE(2), LANE(3)},
    {LANE(0), LANE(2), LANE(3)},
    {LANE(1), LANE(2), LANE(3)},
    {LANE(0), LANE(1), LANE(2), LANE(3)}};

/* The last loads overlap here too, and the lanes that were seen before are dropped. */
__attribute__((target("avx2"))) static size_t gather_avx2(const struct ls_word_run *runs,
                                                          size_t run_count, struct ls_range bounds,
                                                          uintptr_t mask, uintptr_t *found)
{
    const __m256i start = _mm256_set1_epi64x((long long)(bounds.start ^ HALF));
    const __m256i span = _mm256_set1_epi64x((long long)((bounds.end - bounds.start) ^ HALF));
    const __m256i kept = _mm256_set1_epi64x((long long)mask);
    uintptr_t *next = found;
    for (const struct ls_word_run *run = runs; run < runs + run_count; run++) {
        size_t count = run->count;
        if (count < LANES) {
            next += ls_gather_portable(run, 1, bounds, mask, next);
            continue;
        }
        for (size_t at = 0; at < count; at += STEP) {
#pragma GCC unroll 3
            for (size_t lane = 0; lane < STEP; lane += LANES) {
                size_t first = ls_min(at + lane, count - LANES);
                unsigned fresh = ALL_LANES << (at + lane - first);
                __m256i value = _mm256_and_si256(
                    _mm256_loadu_si256((const __m256i *)(run->words + first)), kept);
                unsigned inside =
                    fresh & (unsigned)_mm256_movemask_pd(_mm256_castsi256_pd(
                                _mm256_cmpgt_epi64(span, _mm256_sub_epi64(value, start))));
                _mm256_storeu_si256(
                    (__m256i *)next,
                    _mm256_permutevar8x32_epi32(
                        value, _mm256_load_si256((const __m256i *)to_front[inside])));
                next += __builtin_popcount(inside);
            }
        }
    }
    return (size_t)(next - found);
}

ls_gather_fn *ls_best_gather(void)
{
    return ls_cpu_has(LS_CPU_AVX2) ? gather_avx2 : ls_gather_portable;
}

ls_filter_fn *ls_best_filter(void)
{
    return ls_cpu_has(LS_CPU_AVX2) ? filter_avx2 : ls_filter_portable;
}
