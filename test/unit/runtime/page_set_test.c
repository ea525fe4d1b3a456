/* The set of pages against an array of flags, around the places where its groups meet. */
#include "runtime/record/page_set.h"
#include "test/unit/unit.h"

enum { PAGE = 4096, PAGES = 600, WINDOWS = 2 };

static const uintptr_t windows[WINDOWS] = {(1UL << 30) - 301UL * PAGE, (1UL << 46) - 256UL * PAGE};

static void compare(const struct ls_page_set *set, bool model[WINDOWS][PAGES])
{
    struct ls_arena arena = {0};
    ls_ranges actual = {0};
    ls_ranges expected = {0};
    ls_page_set_list(set, &actual, &arena);
    for (size_t window = 0; window < WINDOWS; window++)
        for (uintptr_t page = 0, at = windows[window]; page < PAGES; page++, at += PAGE)
            if (model[window][page])
                ls_ranges_add(&expected, &arena, (struct ls_range){at, at + PAGE});
    CHECK_EQUAL(actual.count, expected.count);
    for (size_t i = 0; i < expected.count; i++) {
        CHECK_EQUAL(actual.items[i].start, expected.items[i].start);
        CHECK_EQUAL(actual.items[i].end, expected.items[i].end);
    }
    ls_arena_release(&arena);
}

static void agrees_with_flags(uint64_t seed)
{
    seed_random(seed);
    struct ls_page_set set;
    memset(&set, 0, sizeof set);
    bool model[WINDOWS][PAGES] = {0};
    for (size_t step = 0; step < 100; step++) {
        size_t window = random_below(WINDOWS);
        size_t first = random_below(PAGES);
        size_t last = first + random_below(ls_min(PAGES - first, step % 2 ? 3 : PAGES));
        size_t inset = random_below(2) ? 0 : 100;
        bool present = random_below(2);
        ls_page_set_change(&set,
                           (struct ls_range){windows[window] + first * PAGE + inset,
                                             windows[window] + (last + 1) * PAGE - inset},
                           present);
        memset(&model[window][first], present, last + 1 - first);
        compare(&set, model);
    }
}

int main(void)
{
    for (uint64_t seed = 0; seed < 10; seed++)
        agrees_with_flags(seed);
}
