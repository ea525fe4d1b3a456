#include "scanner/base/memory.h"
#include "scanner/writers/stack_text.h"
#include "test/unit/spelled_stacks.h"

static const char *text_of(const struct ls_report *report, struct ls_text_style style)
{
    ls_write_leaks_text(begin_capture(), report, &style, &arena);
    return captured_text();
}

#define TEXT(report, ...) text_of(report, (struct ls_text_style){__VA_ARGS__})
#define CHECK_HAS(text, part) CHECK_TEXT(strstr(text, part) ? (part) : (text), part)

static struct ls_report example(void)
{
    struct ls_report report = empty_report("9c2f");
    struct ls_stack *rows = add_leak(&report, "calloc|!strdup|...", 0, 0);
    rows->totals[LS_INDIRECT] = (struct ls_amount){145, 5};
    struct ls_stack *table = add_leak(&report, "malloc|grow#7+new_table#31|?0", 48, 1);
    table->totals[LS_HELD] = (struct ls_amount){145, 5};
    LS_FOR_EACH (frame, &report.frames)
        frame->offset = (uint64_t)(frame - report.frames.items);
    return report;
}

static void has_the_documented_shape(void)
{
    struct ls_report report = example();
    CHECK_TEXT(TEXT(&report, 0),
               "==42==ERROR: leakscan: detected memory leaks\n\n"
               "Direct leak of 48 byte(s) in 1 object(s) allocated from:\n"
               "    #0 0x1002 in malloc\n"
               "    #1 0x1003 in grow /src/app.c:7\n"
               "    #2 0x1003 in new_table /src/app.c:31\n"
               "    #3 0x1004  (/bin/app+0x4) (BuildId: 9c2f)\n"
               "  it holds 145 more byte(s) in 5 object(s)\n\n"
               "Indirect leak of 145 byte(s) in 5 object(s) allocated from:\n"
               "    #0 0x1000 in calloc\n"
               "    #1 0x7001 in strdup (/lib/libc.so.6+0x1)\n"
               "    ... (stack cut here, by malloc_context_size or by missing unwind tables)\n\n"
               "SUMMARY: leakscan: 193 byte(s) leaked in 6 allocation(s).\n");
}

static void follows_the_style(void)
{
    struct ls_report report = example();
    CHECK_HAS(TEXT(&report, .lsan_wording = true), "==42==ERROR: LeakSanitizer: detected memory");
    CHECK_HAS(TEXT(&report, .lsan_wording = true), "\nSUMMARY: LeakSanitizer: 193 byte(s) leaked");
    CHECK_HAS(TEXT(&report, .color = true), "\033[34mDirect leak of 48");
    CHECK_HAS(TEXT(&report, .strip_prefix = "/src/"), "in grow app.c:7\n");
    CHECK_HAS(TEXT(&report, .max_records = 1),
              "\nOmitting 1 more leak(s).\nSUMMARY: leakscan: 193");
    CHECK(!strstr(TEXT(&report, .max_records = 1), "Indirect"));
    CHECK(!strstr(TEXT(&report, .hide_summary = true), "SUMMARY"));
}

static void says_more_after_the_frames(void)
{
    struct ls_report report = example();
    report.modules.items[0].unloaded = true;
    report.stacks.items[1].totals[LS_CYCLE] = (struct ls_amount){48, 1};
    LS_PUSH(&arena, &report.objects, (struct ls_object){0xb0, 29, 0, false, ""});
    LS_PUSH(&arena, &report.objects, (struct ls_object){0xa0, 48, 1, true, ""});
    CHECK_HAS(TEXT(&report, 0), "9c2f)\n  /bin/app has since been unloaded\n"
                                "  it holds 145 more byte(s) in 5 object(s)\n"
                                "  it is the largest block of a cycle that nothing else points to\n"
                                "Objects leaked above:\n0xa0 (48 bytes)\n\nIndirect");
}

static void lists_what_was_excused(void)
{
    struct ls_report report = empty_report("");
    LS_PUSH(&arena, &report.suppressions, (struct ls_suppression_use){"old", "a.supp", 1, {0, 0}});
    LS_PUSH(&arena, &report.suppressions, (struct ls_suppression_use){"ssl", "a.supp", 2, {9, 3}});
    struct ls_baseline_outcome baseline = {.known = {10, 1}, .fixed = {20, 2}};
    LS_PUSH(&arena, &baseline.fixed_places, "in parse");
    const char *text = TEXT(&report, .show_suppressions = true, .baseline = &baseline);
    CHECK_HAS(text, "  count      bytes template\n      3          9 ssl\n---");
    CHECK_HAS(text, "never matched:\n  a.supp:1: old\n\n");
    CHECK_HAS(text, "not shown: 10 byte(s) in 1 allocation(s).\n");
    CHECK_HAS(text, "20 byte(s) in 2 allocation(s).\n  in parse\n\nSUMMARY: leakscan: no leaks.\n");
    CHECK_TEXT(TEXT(&report, .show_suppressions = true, .quiet_when_clean = true), "");
}

static void never_calls_an_incomplete_check_clean(void)
{
    struct ls_report report = empty_report("");
    CHECK_TEXT(TEXT(&report, 0), "SUMMARY: leakscan: no leaks.\n");
    LS_PUSH(&arena, &report.problems, "thread 7 did not stop");
    CHECK_TEXT(TEXT(&report, .quiet_when_clean = true),
               "==42==WARNING: leakscan: incomplete check: thread 7 did not stop\n"
               "SUMMARY: leakscan: the check is incomplete.\n");
}

static void signs_a_difference(void)
{
    struct ls_report report = empty_report("");
    report.is_difference = true;
    add_leak(&report, "malloc|shrank", -8, -1);
    add_leak(&report, "malloc|grew", 8, 1);
    const char *text = TEXT(&report, 0);
    CHECK_HAS(text, "leaks\n\nDirect leak of +8 byte(s) in +1 object(s)");
    CHECK_HAS(text, "Direct leak of -8 byte(s) in -1 object(s)");
}

static void makes_names_harmless(void)
{
    ls_write_harmless(begin_capture(), "caf\xc3\xa9 \xe9\033[2J\n\xc2\x9b Indirect leak of 1");
    CHECK_TEXT(captured_text(), "caf\xc3\xa9 \\xe9\\x1b[2J\\x0a\\xc2\\x9b Indirect\\x20leak of 1");
}

static void orders_records_the_same_from_any_order(uint64_t seed)
{
    seed_random(seed);
    struct ls_report report = empty_report("");
    for (unsigned i = 0; i < 50; i++)
        add_leak(&report, ls_arena_format(&arena, "malloc|f%u", i), (int64_t)random_below(3), 1);
    const char *before = TEXT(&report, 0);
    LS_FOR_EACH (stack, &report.stacks) {
        struct ls_stack *other = &report.stacks.items[random_below(report.stacks.count)];
        struct ls_stack swapped = *stack;
        *stack = *other;
        *other = swapped;
    }
    CHECK_TEXT(TEXT(&report, 0), before);
    CHECK_HAS(before, "leaks\n\nDirect leak of 2 byte(s)");
}

static void shows_every_record_without_scratch_memory(void)
{
    struct ls_report report = example();
    struct ls_arena scratch = {0};
    ls_memory_fail_request(1);
    ls_write_leaks_text(begin_capture(), &report, &(struct ls_text_style){0}, &scratch);
    CHECK(scratch.failed);
    CHECK_HAS(captured_text(), "Direct leak of 48");
    CHECK_HAS(captured_text(), "Indirect leak of 145");
}

int main(void)
{
    has_the_documented_shape();
    shows_every_record_without_scratch_memory();
    follows_the_style();
    says_more_after_the_frames();
    lists_what_was_excused();
    never_calls_an_incomplete_check_clean();
    signs_a_difference();
    makes_names_harmless();
    for (uint64_t seed = 1; seed <= 5; seed++)
        orders_records_the_same_from_any_order(seed);
    return 0;
}
