#include "command/match/fingerprint.h"
#include "command/match/known_leaks.h"
#include "scanner/base/memory.h"
#include "test/unit/spelled_stacks.h"

static struct ls_report before, after;
static struct ls_baseline_outcome outcome;

static uint64_t fingerprint(const char *spelling)
{
    struct ls_report report = empty_report("");
    return ls_stack_fingerprint(&report, add_leak(&report, spelling, 1, 1));
}

static void start(void)
{
    before = empty_report("01");
    after = empty_report("02");
}

static int64_t new_blocks(void)
{
    CHECK(!ls_subtract_known_leaks(&after, &before, &arena, &outcome));
    return ls_report_total(&after, LS_DIRECT).blocks + ls_report_total(&after, LS_INDIRECT).blocks;
}

static bool excuses(const char *known, const char *found, int64_t size_found)
{
    start();
    add_leak(&before, known, 16, 1);
    add_leak(&after, found, size_found, 1);
    return new_blocks() == 0;
}

static void fingerprints_ignore_what_a_rebuild_changes(void)
{
    uint64_t plain = fingerprint("malloc|a|b|main");
    CHECK_EQUAL(fingerprint("calloc|a#1+b#2|main#3|!start|_start"), plain);
    CHECK_EQUAL(fingerprint("malloc|a.part.0|a.constprop.1.cold|b.llvm.77|main"), plain);
    CHECK_EQUAL(fingerprint("malloc|a [clone .isra.0]|b::h0123456789abcdef|main"), plain);
    CHECK_EQUAL(fingerprint("malloc|!?12|!inner+fopen|a"), fingerprint("malloc|!fopen|a"));
    CHECK_EQUAL(fingerprint("malloc|f::$_1::g()"), fingerprint("malloc|f::$_12::g()"));
    CHECK(fingerprint("malloc|b|a|main") != plain);
    CHECK(fingerprint("free|a|b|main") != plain);
    CHECK(fingerprint("malloc|main.parse") != fingerprint("malloc|main.print"));
    CHECK(fingerprint("malloc|?10") != fingerprint("malloc|?20"));
}

static void recognises_a_leak_that_was_compiled_differently(void)
{
    CHECK(excuses("malloc|a#1|main#9", "malloc|a#5+main#20", 99));
    CHECK(excuses("malloc|a|b|main", "malloc|b|main", 16));
    CHECK(excuses("malloc|b#4|main#9", "malloc|a#1|b#4|main#9", 16));
    CHECK(excuses("malloc|a#1|b#2|...", "malloc|a#1+b#2|c#3|...", 16));
    CHECK(excuses("malloc|int n::a<int>(int) const#1|main#2", "malloc|a<int>#1+main#2", 16));
    CHECK(excuses("malloc|?10|?20|!?5", "malloc|?18|?28|!?5", 16));
}

static void does_not_excuse_another_leak(void)
{
    CHECK(!excuses("malloc|a|old|main", "malloc|a|new|main", 16));
    CHECK(!excuses("malloc|a#1|main#9", "malloc|a#1|new#4|main#10", 16));
    CHECK(!excuses("malloc|a|main", "malloc|a|new|main", 17));
    CHECK(!excuses("malloc|A::make()|main", "malloc|B::make()|main", 16));
    CHECK(!excuses("malloc|a|!start", "malloc|a|new|!start", 16));
    CHECK(!excuses("malloc|...", "malloc|a|main", 16));
    CHECK(!excuses("malloc|?10|?20", "malloc|?18|?28", 17));

    start();
    add_leak(&before, "malloc|a|main", 16, 1);
    add_leak(&after, "malloc|a|new|main", 16, 1);
    add_leak(&after, "malloc|a|main", 16, 1);
    CHECK_EQUAL(new_blocks(), 1);
    CHECK_EQUAL(after.stacks.items[0].totals[LS_DIRECT].blocks, 1);
}

static void charges_the_excess_to_the_right_call(void)
{
    start();
    add_leak(&before, "malloc|a#10", 20, 2);
    add_leak(&after, "malloc|a#10", 99, 1);
    add_leak(&after, "malloc|a#12", 50, 5);
    CHECK_EQUAL(new_blocks(), 4);
    CHECK_EQUAL(after.stacks.items[0].totals[LS_DIRECT].bytes, 99);
    CHECK_EQUAL(after.stacks.items[1].totals[LS_DIRECT].bytes, 30);
    CHECK(outcome.known.bytes == 20 && outcome.known.blocks == 2 && !outcome.fixed.blocks);
}

static void matches_one_build_without_names(void)
{
    start();
    after.modules.items[0].build_id = "01";
    add_leak(&before, "malloc|?10", 8, 1);
    add_leak(&after, "malloc|a#3", 9, 1);
    after.frames.items[1].offset = 0x10;
    CHECK_EQUAL(new_blocks(), 0);
}

static void mentions_what_was_fixed(void)
{
    start();
    add_leak(&before, "malloc|!strdup|a#10|main#20", 30, 3);
    add_leak(&before, "malloc|quiet", 5, 1);
    add_leak(&after, "malloc|!strdup|a#10|main#20", 10, 1);
    add_leak(&after, "malloc|quiet", 0, 0)->totals[LS_SUPPRESSED] = (struct ls_amount){5, 1};
    CHECK_EQUAL(new_blocks(), 0);
    CHECK_EQUAL(outcome.fixed_places.count, 1);
    CHECK_TEXT(outcome.fixed_places.items[0],
               "20 byte(s) in 2 object(s) from a (app.c:10), called from main");
}

/* Whatever the lines and kinds, a function's new blocks are those beyond its known ones. */
static void counts_like_a_tally(uint64_t seed)
{
    enum { FUNCTIONS = 8 };
    seed_random(seed);
    start();
    int64_t surplus[FUNCTIONS] = {0};
    for (int i = 0; i < 40; i++) {
        uint64_t function = random_below(FUNCTIONS);
        int64_t blocks = 1 + (int64_t)random_below(4);
        const char *spelling =
            ls_arena_format(&arena, "malloc|f%" PRIu64 "#%d", function, 1 + i % 3);
        struct ls_stack *stack = add_leak(i % 2 ? &after : &before, spelling, 0, 0);
        stack->totals[LS_DIRECT + random_below(2)] =
            (struct ls_amount){blocks * (int64_t)random_below(3), blocks};
        surplus[function] += i % 2 ? blocks : -blocks;
    }
    int64_t added = 0, gone = 0;
    for (int function = 0; function < FUNCTIONS; function++)
        *(surplus[function] > 0 ? &added : &gone) += llabs(surplus[function]);
    CHECK_EQUAL(new_blocks(), added);
    CHECK_EQUAL(outcome.fixed.blocks, gone);
}

static void changes_nothing_without_memory(void)
{
    start();
    add_leak(&before, "malloc|a", 8, 1);
    add_leak(&after, "malloc|a", 8, 1);
    ls_memory_fail_request(1);
    CHECK(ls_subtract_known_leaks(&after, &before, &arena, &outcome));
    CHECK_EQUAL(ls_report_total(&after, LS_DIRECT).blocks, 1);
}

int main(void)
{
    fingerprints_ignore_what_a_rebuild_changes();
    recognises_a_leak_that_was_compiled_differently();
    does_not_excuse_another_leak();
    charges_the_excess_to_the_right_call();
    matches_one_build_without_names();
    mentions_what_was_fixed();
    for (uint64_t seed = 1; seed <= 50; seed++)
        counts_like_a_tally(seed);
    changes_nothing_without_memory();
    return 0;
}
