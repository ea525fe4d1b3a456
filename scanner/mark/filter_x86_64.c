#include <cpuid.h>
#include <immintrin.h>
#include <stdatomic.h>

#include "scanner/mark/filter.h"

enum { LANES = 4, STEP = 2 * LANES };

__attribute__((target("avx2"))) static uint64_t filter_avx2(const uintptr_t *words, size_t count,
                                                            struct ls_range bounds)
{
    /* AVX2 compares only signed numbers, so both sides are shifted by half the range. */
    const uint64_t half = 1ULL << 63;
    const __m256i start = _mm256_set1_epi64x((long long)(bounds.start + half));
    const __m256i span = _mm256_set1_epi64x((long long)(bounds.end - bounds.start + half));
    const __m256i total = _mm256_set1_epi64x((long long)count);
    __m256i lane = _mm256_setr_epi64x(0, 1, 2, 3);
    uint64_t hits = 0;
    /* Masked loads spare small blocks a tail loop, whose length no branch predictor can guess. */
    for (size_t at = 0; at < count; at += STEP) {
        for (size_t part = at; part < at + STEP; part += LANES) {
            __m256i present = _mm256_cmpgt_epi64(total, lane);
            __m256i value = _mm256_maskload_epi64((const long long *)(words + part), present);
            __m256i inside = _mm256_cmpgt_epi64(span, _mm256_sub_epi64(value, start));
            __m256d found = _mm256_castsi256_pd(_mm256_and_si256(inside, present));
            hits |= (uint64_t)_mm256_movemask_pd(found) << part;
            lane = _mm256_add_epi64(lane, _mm256_set1_epi64x(LANES));
        }
    }
    return hits;
}

static bool has_avx2(void)
{
    unsigned a = 0;
    unsigned b = 0;
    unsigned c = 0;
    unsigned d = 0;
    __cpuid(1, a, b, c, d);
    if (!(c & bit_OSXSAVE) || !(c & bit_AVX))
        return false;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    const unsigned sse_and_avx_state = 6;
    if ((a & sse_and_avx_state) != sse_and_avx_state)
        return false;
    __cpuid_count(7, 0, a, b, c, d);
    return b & bit_AVX2;
}

ls_filter_fn *ls_best_filter(void)
{
    /* Remembered, because a virtual machine traps every cpuid. */
    static ls_filter_fn *_Atomic best;
    if (!best)
        best = has_avx2() ? filter_avx2 : ls_filter_portable;
    return best;
}
