#include <arm_neon.h>

#include "scanner/mark/filter.h"

enum { STEP = 8 };

/* All ones for each of the four words that lies inside. */
LS_INLINE uint16x4_t test_four(const uintptr_t *words, uint64x2_t start, uint64x2_t span,
                               uint64x2_t mask)
{
    uint64x2_t low =
        vcltq_u64(vsubq_u64(vandq_u64(vld1q_u64((const uint64_t *)words), mask), start), span);
    uint64x2_t high =
        vcltq_u64(vsubq_u64(vandq_u64(vld1q_u64((const uint64_t *)words + 2), mask), start), span);
    return vmovn_u32(vcombine_u32(vmovn_u64(low), vmovn_u64(high)));
}

static uint64_t filter_neon(const uintptr_t *words, size_t count, struct ls_range bounds,
                            uintptr_t mask)
{
    static const uint16_t lane_bits[STEP] = {1, 2, 4, 8, 16, 32, 64, 128};
    const uint16x8_t bits = vld1q_u16(lane_bits);
    const uint64x2_t start = vdupq_n_u64(bounds.start);
    const uint64x2_t span = vdupq_n_u64(bounds.end - bounds.start);
    const uint64x2_t kept = vdupq_n_u64(mask);
    uint64_t hits = 0;
    size_t at = 0;
    for (; at + STEP <= count; at += STEP) {
        uint16x8_t inside = vcombine_u16(test_four(words + at, start, span, kept),
                                         test_four(words + at + STEP / 2, start, span, kept));
        hits |= (uint64_t)vaddvq_u16(vandq_u16(inside, bits)) << at;
    }
    return at == count ? hits
                       : hits | ls_filter_portable(words + at, count - at, bounds, mask) << at;
}

ls_filter_fn *ls_best_filter(void)
{
    return filter_neon;
}

ls_gather_fn *ls_best_gather(void)
{
    return ls_gather_portable;
}
