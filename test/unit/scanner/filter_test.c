/* The vector filter and the portable one, against the definition. */
#include <sys/mman.h>

#include "scanner/base/system.h"
#include "scanner/mark/filter.h"
#include "test/unit/unit.h"

/* The words end at `end`, after which nothing can be read. */
static void agree(uint64_t seed, uintptr_t *end)
{
    static const struct ls_range choices[] = {
        {0x555555550000, 0x555555560000},   {0x10000, 0x7fff00000000}, {0, 0}, {0, 1}, {4096, 4096},
        {(1UL << 63) - 8, (1UL << 63) + 8}, {1, UINTPTR_MAX}};
    seed_random(seed);
    struct ls_range bounds = choices[random_below(LS_COUNT_OF(choices))];
    const uintptr_t near[] = {0, bounds.start, bounds.end, bounds.start + (1UL << 32),
                              bounds.start + (1UL << 63)};
    size_t count = seed % (LS_FILTER_WORDS + 1);
    uintptr_t *words = end - count;
    uintptr_t mask = random_below(2) ? UINTPTR_MAX : UINTPTR_MAX >> 16;
    uint64_t expected = 0;
    for (size_t i = 0; i < count; i++) {
        words[i] = near[random_below(LS_COUNT_OF(near))] - 2;
        words[i] += random_below(5) + (random_below(3) << 60);
        expected |= (uint64_t)((words[i] & mask) >= bounds.start && (words[i] & mask) < bounds.end)
                    << i;
    }
    CHECK_EQUAL(ls_filter_portable(words, count, bounds, mask), expected);
    CHECK_EQUAL(ls_best_filter()(words, count, bounds, mask), expected);

    size_t cut = random_below(count + 1);
    const struct ls_word_run runs[] = {{words, cut}, {words + cut, count - cut}};
    ls_gather_fn *gathers[] = {ls_gather_portable, ls_best_gather()};
    for (size_t i = 0; i < LS_COUNT_OF(gathers); i++) {
        uintptr_t found[LS_FILTER_WORDS + LS_GATHER_SLACK], *next = found;
        CHECK_EQUAL(gathers[i](runs, LS_COUNT_OF(runs), bounds, mask, found),
                    __builtin_popcountll(expected));
        for (uint64_t rest = expected; rest; rest &= rest - 1)
            CHECK_EQUAL(*next++, words[__builtin_ctzll(rest)] & mask);
    }
}

int main(void)
{
    size_t page = ls_page_size();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && !mprotect(pages + page, page, PROT_NONE));
    for (uint64_t seed = 0; seed < 10000; seed++)
        agree(seed, (uintptr_t *)(pages + page));
}
