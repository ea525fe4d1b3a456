#include "scanner/suppress/suppressions.h"
#include "test/unit/spelled_stacks.h"

#define ENTRY(lines) "{\n name\n Memcheck:Leak\n" lines "\n}\n"
#define STACK "malloc|!strdup|copy#3+load#12|?40|main#30"

static const char *parse(struct ls_suppressions *set, const void *data, size_t size)
{
    return ls_suppressions_parse(set, (struct ls_bytes){data, size}, "a.supp", &arena);
}

static uint32_t first_match(const void *data, size_t size, const char *spelling, bool direct)
{
    struct ls_suppressions set = {0};
    ls_error error = parse(&set, data, size);
    CHECK_TEXT(error ? error : "", "");
    struct ls_report report = empty_report("");
    const struct ls_stack *stack = add_leak(&report, spelling, 1, 1);
    struct ls_suppressor suppressor = ls_suppressor_of(&set, &report, &arena);
    uint32_t rule = ls_suppressor_match(&suppressor, stack, direct);
    /* What it remembers of the frames must not change a later answer. */
    ls_suppressor_match(&suppressor, stack, !direct);
    CHECK_EQUAL(ls_suppressor_match(&suppressor, stack, direct), rule);
    return rule;
}

static bool excuses(const char *text, const char *spelling)
{
    return first_match(text, strlen(text), spelling, true) != LS_NONE;
}

static bool excuses_indirect(const char *text)
{
    return first_match(text, strlen(text), STACK, false) != LS_NONE;
}

static const char *error_of(const char *text)
{
    struct ls_suppressions set = {0};
    ls_error error = parse(&set, text, strlen(text));
    CHECK_EQUAL(set.rules.count, 0);
    return error;
}

static void follows_leaksanitizer(void)
{
    static const char *const matching[] = {"oad",     "^load$",   "l*d",      "^*ad",      "lo*$",
                                           "copy",    "app.c",    "libc.so",  "",          "*",
                                           "^/bin/a", "load$xyz", "^malloc$", "^l**o*a*d$"};
    static const char *const others[] = {"Load",  "^oad",  "loa$",    "l?ad",
                                         " load", "d*l*z", "app.c:12"};
    for (size_t i = 0; i < LS_COUNT_OF(matching); i++)
        CHECK(excuses(ls_arena_format(&arena, "leak:%s", matching[i]), STACK));
    for (size_t i = 0; i < LS_COUNT_OF(others); i++)
        CHECK(!excuses(ls_arena_format(&arena, "leak:%s", others[i]), STACK));
    CHECK(!excuses("leak:ab$", "malloc|abab"));
    CHECK(!excuses("leak:/bin/app", "malloc|!strdup"));
}

static void follows_valgrind(void)
{
    CHECK(
        excuses(ENTRY("fun:malloc\nfun:strdup\nfun:copy\nfun:load\nobj:/bin/*\nfun:main"), STACK));
    CHECK(excuses(ENTRY("fun:malloc\nobj:/usr/lib/libc.so.?\nfun:load\nfun:*\nfun:main"), STACK));
    CHECK(excuses(ENTRY("fun:?alloc\n...\nfun:strdup\n...\n...\nfun:main\n..."), STACK));
    CHECK(
        excuses(ENTRY("obj:/usr/lib/valgrind/vgpreload_memcheck-amd64-linux.so\nfun:str*"), STACK));
    CHECK(excuses(ENTRY("...\nsrc:app.c:12"), STACK));
    CHECK(!excuses(ENTRY("...\nsrc:app.c:13"), STACK));
    CHECK(!excuses(ENTRY("fun:strdup"), STACK));
    CHECK(!excuses(ENTRY("fun:malloc\nfun:load"), STACK));
    CHECK(!excuses(ENTRY("...\nfun:loa"), STACK));
    CHECK(!excuses(ENTRY("...\nfun:main\nfun:*"), STACK));
    CHECK(excuses(ENTRY("...\nfun:main\nfun:(below main)"), "malloc|main|!?20"));
}

static void knows_valgrinds_names(void)
{
    CHECK(excuses(ENTRY("fun:_Znwm\nfun:_ZN1AC1Ev"), "operator new=_Znwm|A::A()=_ZN1AC2Ev"));
    CHECK(excuses(ENTRY("fun:_Znam\nfun:operator[]\nfun:main"),
                  "operator new[]=_Znam|A::operator[](int)+main"));
    CHECK(!excuses(ENTRY("fun:malloc\nfun:B::grow()"), "malloc|A::grow()+main"));
    CHECK(!excuses(ENTRY("fun:_Znam"), "operator new=_Znwm|main"));
    CHECK(excuses(ENTRY("fun:malloc\nfun:grow<int>\nfun:main"), "malloc|A::grow<int>()#1+main#2"));
    CHECK(excuses(ENTRY("fun:malloc\nfun:grow.constprop.0"), "malloc|grow"));
    CHECK(excuses(ENTRY("fun:malloc\nfun:realloc\nfun:grow"), "realloc=malloc|grow"));
    CHECK(excuses(ENTRY("fun:realloc\nfun:grow"), "reallocarray|grow"));
    CHECK(excuses(ENTRY("fun:memalign\nfun:posix_memalign\nfun:grow"), "posix_memalign|grow"));
    CHECK(!excuses(ENTRY("fun:malloc\n...\nfun:grow"), "realloc|grow"));
    CHECK(!excuses(ENTRY("fun:malloc"), "realloc|grow"));
    CHECK(!excuses(ENTRY("fun:malloc\nfun:grow"), "realloc|grow"));
    CHECK(excuses(ENTRY("fun:malloc\nfun:grow"), "realloc=malloc|grow"));
    CHECK(excuses(ENTRY("fun:realloc\nfun:grow"), "realloc=malloc|grow"));
    CHECK(excuses(ENTRY("fun:malloc\n...\nfun:main"), "realloc=malloc|grow|main"));
    CHECK(excuses(ENTRY("fun:malloc\nfun:realloc\nfun:grow"), "reallocarray=malloc|grow"));
    CHECK(excuses(ENTRY("fun:memalign\n...\nfun:main"), "posix_memalign|grow|main"));
    CHECK(excuses(ENTRY("fun:memalign\nfun:grow"), "aligned_alloc|grow"));
    CHECK(!excuses(ENTRY("fun:malloc\nfun:grow"), "calloc|grow"));
    CHECK(excuses(ENTRY("...\nfun:start_thread\nfun:clone"), "malloc|!start_thread|!clone3"));
    CHECK(excuses(ENTRY("fun:malloc\nobj:/usr/lib/libc.so.6.0.30"), STACK));
    CHECK(excuses(ENTRY("fun:malloc\nobj:*/libc.so.6.*"), STACK));
    CHECK(!excuses(ENTRY("fun:malloc\nobj:*/libc.so.60"), STACK));
    CHECK(!excuses(ENTRY("fun:malloc\nobj:*.30"), STACK));
}

static void tells_leak_kinds_apart(void)
{
    CHECK(excuses(ENTRY("match-leak-kinds: definite\n..."), STACK));
    CHECK(!excuses_indirect(ENTRY("match-leak-kinds: definite\n...")));
    CHECK(excuses_indirect(ENTRY("match-leak-kinds:possible, indirect\n...")));
    CHECK(!excuses(ENTRY("match-leak-kinds: possible,reachable\n..."), STACK));
    CHECK(excuses_indirect(ENTRY("match-leak-kinds: all\n...")) && excuses_indirect(ENTRY("...")));
}

static const char *random_rule(void)
{
    static const char *const lines[] = {"...",   "...",   "fun:malloc", "fun:realloc", "fun:*",
                                        "fun:a", "fun:b", "fun:c",      "src:app.c:1", "obj:*app"};
    static const char *const kinds[] = {"all", "definite", "indirect"};
    if (!random_below(40))
        return "leak:^c$\n";
    const char *text = lines[random_below(4)];
    for (uint64_t left = 2 + random_below(4); left; left--)
        text = ls_arena_format(&arena, "%s\n%s", text, lines[random_below(LS_COUNT_OF(lines))]);
    return ls_arena_format(&arena, ENTRY("match-leak-kinds: %s\n%s"), kinds[random_below(3)], text);
}

/* Rules share their first lines, and stacks their frames. */
static void answers_as_each_rule_alone_would(uint64_t seed)
{
    enum { RULES = 12, STACKS = 40, HOOKS = 2, DEPTH = 5 };
    static const char *const frames[] = {"malloc", "realloc", "a#1", "b#2", "!c", "a#2+b#1", "?40"};
    seed_random(seed);
    struct ls_report report = empty_report("");
    for (size_t i = 0; i < LS_COUNT_OF(frames); i++)
        LS_PUSH(&arena, &report.frames,
                spelled_frame(ls_arena_copy(&arena, frames[i], strlen(frames[i]) + 1), i < HOOKS));
    struct ls_suppressions all = {0}, alone[RULES] = {0};
    for (size_t i = 0; i < RULES; i++) {
        const char *text = random_rule();
        CHECK(!parse(&all, text, strlen(text)) && !parse(&alone[i], text, strlen(text)));
    }
    struct ls_suppressor together = ls_suppressor_of(&all, &report, &arena);
    for (int round = 0; round < STACKS; round++) {
        uint32_t numbers[DEPTH] = {(uint32_t)random_below(HOOKS)};
        for (size_t i = 1; i < DEPTH; i++)
            numbers[i] = HOOKS + (uint32_t)random_below(LS_COUNT_OF(frames) - HOOKS);
        struct ls_stack stack = {.frames = numbers, .depth = 1 + (uint32_t)random_below(DEPTH)};
        uint32_t first = LS_NONE;
        for (uint32_t i = RULES; i-- > 0;) {
            struct ls_suppressor one = ls_suppressor_of(&alone[i], &report, &arena);
            first = ls_suppressor_match(&one, &stack, round % 2) == LS_NONE ? first : i;
        }
        CHECK_EQUAL(ls_suppressor_match(&together, &stack, round % 2), first);
    }
}

static void lists_the_rules_of_a_mixed_file(void)
{
    const char *text =
        "leak:a\n{\nx\nMemcheck:Param\nwrite(buf)\n...\n}\n{\ny\nHelgrind:Race\n...\n}\n"
        "{\nz\n# why\nAddrcheck,Memcheck:Leak\n...\n}";
    struct ls_suppressions set = {0};
    CHECK(!parse(&set, text, strlen(text)));
    struct ls_report report = empty_report("");
    ls_suppressions_list(&set, &report, &arena);
    CHECK_EQUAL(report.suppressions.count, 2);
    CHECK_TEXT(report.suppressions.items[1].pattern, "z");
    CHECK_TEXT(report.suppressions.items[1].file, "a.supp");
    CHECK_EQUAL(report.suppressions.items[1].line, 13);
}

static void reads_files_as_people_save_them(void)
{
    CHECK(excuses("\xef\xbb\xbfleak:^load$\r\n", STACK));
    CHECK(excuses("# old Mac\r\r \t leak:^load$ \xc2\xa0", STACK));
    CHECK(excuses("{\r\n\r\n\tname\r\n\tMemcheck:Leak \r\n\tfun:malloc\r\n }", STACK));
    CHECK(!excuses("", STACK));
    uint16_t wide[] = u"\ufeffleak:^caf\u00e9\U0001f600$\r\n";
    for (int byte_order = 0; byte_order < 2; byte_order++) {
        for (size_t skip = 0; skip < 2; skip++)
            CHECK_EQUAL(first_match(wide + skip, sizeof wide - 2 - 2 * skip,
                                    "malloc|caf\xc3\xa9\xf0\x9f\x98\x80", true),
                        0);
        for (size_t i = 0; i < LS_COUNT_OF(wide); i++)
            wide[i] = __builtin_bswap16(wide[i]);
    }
}

static void names_the_bad_line(void)
{
    CHECK_TEXT(
        error_of("leak:a\r\n\r\nlaek:b\r\n"),
        "a.supp:3: expected 'leak:PATTERN', a '#' comment, or a '{' that opens a Valgrind entry");
    CHECK_TEXT(error_of(ENTRY("func:a")),
               "a.supp:4: expected 'fun:', 'obj:', 'src:', '...' or '}'");
    CHECK_TEXT(error_of("\n{\nname\nMemcheck:Leak\n...\n"), "a.supp:2: this '{' is never closed");
    CHECK(strstr(error_of("{\nMemcheck:Leak\nfun:a\n}"), "a.supp:3: expected the entry's name"));
    CHECK(strstr(error_of(ENTRY("match-leak-kinds: lost\n...")), "a.supp:4: the leak kinds"));
    static const char *const slips[] = {"memcheck:Leak",       "Memcheck:leak", "Memcheck:Leaks",
                                        "Memcheck:Leak # why", "Memcheck:",     "\"version\": 1"};
    for (size_t i = 0; i < LS_COUNT_OF(slips); i++)
        CHECK(strstr(error_of(ls_arena_format(&arena, "{\nname\n%s\n...\n}", slips[i])),
                     "a.supp:3: expected"));
    CHECK(
        strstr(error_of("{\nname\nMemchek:Leak\nmatch-leak-kinds: all\n...\n}"), "a.supp:4: leak"));
    CHECK(strstr(error_of(ENTRY("")), "a.supp:5: an entry needs"));
    CHECK(strstr(parse(&(struct ls_suppressions){0}, "leak:a\nleak:\0b", 14), "a.supp:2: a zero"));
}

int main(void)
{
    follows_leaksanitizer();
    follows_valgrind();
    knows_valgrinds_names();
    tells_leak_kinds_apart();
    for (uint64_t seed = 1; seed <= 50; seed++)
        answers_as_each_rule_alone_would(seed);
    lists_the_rules_of_a_mixed_file();
    reads_files_as_people_save_them();
    names_the_bad_line();
    return 0;
}
