#include "scanner/base/cursor.h"
#include "scanner/base/map.h"
#include "scanner/base/memory.h"
#include "scanner/base/output.h"
#include "scanner/base/sort.h"
#include "test/unit/unit.h"

#define FORMATS_LIKE_PRINTF(...)                                   \
    do {                                                           \
        char ours[64];                                             \
        char theirs[64];                                           \
        CHECK_EQUAL(ls_format(ours, sizeof ours, __VA_ARGS__),     \
                    snprintf(theirs, sizeof theirs, __VA_ARGS__)); \
        CHECK_TEXT(ours, theirs);                                  \
    } while (0)

static void formats_like_printf(void)
{
    FORMATS_LIKE_PRINTF("%d %+d %05d %-5d| %u%%", -3, 4, -42, 7, 9U);
    FORMATS_LIKE_PRINTF("%" PRId64 " %" PRIx64 " %zu", INT64_MIN, UINT64_MAX, (size_t)12);
    FORMATS_LIKE_PRINTF("%*s|%-*s|%.*s|%c", 6, "ab", 4, "c", 2, "defg", 'h');
    char small[4];
    CHECK_EQUAL(ls_format(small, sizeof small, "%s", "abcdef"), 6);
    CHECK_TEXT(small, "abc");
}

static void sorts_searches_and_maps(uint64_t seed)
{
    seed_random(seed);
    struct ls_arena arena = {0};
    LS_VECTOR(uintptr_t) words = {0};
    struct ls_map last_position = {0};
    size_t at_most_50 = 0;
    for (uint64_t left = random_below(3000); left > 0; left--) {
        uintptr_t word = random_below(1000);
        at_most_50 += word <= 50;
        CHECK(ls_map_put(&last_position, &arena, word, (uint32_t)words.count));
        CHECK(LS_PUSH(&arena, &words, word));
    }
    LS_FOR_EACH (word, &words)
        CHECK_EQUAL(words.items[ls_map_get(&last_position, *word)], *word);
    CHECK_EQUAL(ls_map_get(&last_position, 1000), LS_NONE);
    LS_SORT(&words, ls_compare_first_word, NULL);
    for (size_t i = 1; i < words.count; i++)
        CHECK(words.items[i - 1] <= words.items[i]);
    CHECK_EQUAL(LS_COUNT_UP_TO(&words, 50), at_most_50);
    ls_arena_release(&arena);
}

static void arena_remembers_failure(void)
{
    struct ls_arena arena = {0};
    ls_memory_fail_request(1);
    CHECK(!LS_NEW(&arena, int, 1));
    CHECK(LS_NEW(&arena, int, 1) && arena.failed);
    CHECK(!ls_arena_alloc(&arena, SIZE_MAX / 2, 4));
    ls_arena_release(&arena);
    size_t cursor = 0;
    struct ls_range mapping;
    CHECK(!ls_memory_next_mapping(&cursor, &mapping));
}

static void cursor_stops_at_the_end(void)
{
    static const uint8_t bytes[] = {0x7e, 0x81, 0x01, 'a'};
    struct ls_cursor cursor = ls_cursor_over(bytes, sizeof bytes);
    CHECK_EQUAL(ls_cursor_leb128(&cursor, true), -2);
    CHECK_EQUAL(ls_cursor_leb128(&cursor, false), 129);
    CHECK(!cursor.overran);
    CHECK_TEXT(ls_cursor_string(&cursor), "");
    CHECK(cursor.overran);
}

int main(void)
{
    formats_like_printf();
    for (uint64_t seed = 1; seed <= 20; seed++)
        sorts_searches_and_maps(seed);
    arena_remembers_failure();
    cursor_stops_at_the_end();
    return 0;
}
