/* The cache of frames by address, over made-up frames that compete for one place. */
#include <pthread.h>

#include "runtime/stacks/frame_cache.h"
#include "test/unit/unit.h"

enum { GENERATED = 7, THREADS = 4, LOOKUPS = 200000 };

static const struct {
    struct ls_frame_rule rule;
    bool fits;
} samples[] = {
    {{8, -8, 0, LS_FROM_SP}, true},      {{65528, -8, -16, LS_FROM_SP}, true},
    {{16, -8, -16, LS_FROM_FP}, true},   {{2040, -2032, -2040, LS_FROM_SP}, true},
    {{65544, -8, 0, LS_FROM_SP}, false}, {{4096, -4088, -4096, LS_FROM_SP}, false},
    {{17, -8, 0, LS_FROM_SP}, false},    {{32, -12, 0, LS_FROM_SP}, false},
    {{32, -8, 8, LS_FROM_SP}, false},    {{-8, -8, 0, LS_THROUGH_FP}, false},
    {{0, 0, 0, LS_OUTERMOST}, false},
};

struct ls_hash_trie ls_frames;
static _Atomic size_t interned;

static uintptr_t address_of(uint32_t id)
{
    return (uintptr_t)id << LS_FRAME_CACHE_BITS | id;
}

uint32_t ls_frame_intern(uintptr_t address)
{
    interned++;
    return address % (1U << LS_FRAME_CACHE_BITS);
}

static void check_frame(uint32_t id)
{
    struct ls_short_rule brief = ls_frame_at(address_of(id));
    struct ls_frame_rule rule = ls_rule_from_short(brief);
    struct ls_frame_rule truth = samples[id - 1].rule;
    CHECK_EQUAL(brief.id, id);
    CHECK_EQUAL(brief.cfa_offset != 0, samples[id - 1].fits);
    CHECK(!brief.cfa_offset ||
          (rule.cfa_offset == truth.cfa_offset && rule.return_offset == truth.return_offset &&
           rule.fp_offset == truth.fp_offset && rule.way_out == truth.way_out));
}

static void *look_up_all(void *unused)
{
    for (uint32_t i = 0; i < LOOKUPS; i++)
        check_frame(1 + i / 3 % LS_COUNT_OF(samples));
    return unused;
}

static bool is_remembered(uint32_t id)
{
    size_t before = interned;
    check_frame(id);
    return interned == before;
}

int main(void)
{
    for (uint32_t id = 1; id <= LS_COUNT_OF(samples); id++) {
        struct ls_code_frame *frame = ls_pool_reach(&ls_frames.items, id, sizeof *frame, NULL);
        CHECK(frame && ls_frame_cache_place(address_of(id)) == ls_frame_cache);
        *frame = (struct ls_code_frame){.module = id == GENERATED ? 0 : id,
                                        .rule = samples[id - 1].rule};
    }
    CHECK(!is_remembered(1) && is_remembered(1));
    CHECK(!is_remembered(GENERATED) && !is_remembered(GENERATED));
    ls_frame_cache_forget(2);
    CHECK(is_remembered(1));
    ls_frame_cache_forget(1);
    CHECK(!is_remembered(1));

    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, look_up_all, NULL) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
