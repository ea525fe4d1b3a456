#include <immintrin.h>

#include "scanner/cpu/x86_64/extensions.h"
#include "scanner/mark/filter.h"

enum { LANES = 4, STEP = 3 * LANES };

__attribute__((target("avx2"))) static uint64_t filter_avx2(const uintptr_t *words, size_t count,
                                                            struct ls_range bounds, uintptr_t mask)
{
    if (count < LANES)
        return ls_filter_portable(words, count, bounds, mask);
    /* AVX2 compares only signed numbers, so both sides are shifted by half the range. */
    const uint64_t half = 1ULL << 63;
    const uint64_t length = bounds.end - bounds.start;
    const __m256i start = _mm256_set1_epi64x((long long)(bounds.start ^ half));
    const __m256i span = _mm256_set1_epi64x((long long)(length ^ half));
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

ls_filter_fn *ls_best_filter(void)
{
    return ls_cpu_has(LS_CPU_AVX2) ? filter_avx2 : ls_filter_portable;
}
