#include "command/suite/suite.h"

#include <inttypes.h>
#include <string.h>

#include "command/base/console.h"
#include "command/base/must.h"
#include "command/match/known_leaks.h"
#include "command/suite/progress.h"
#include "scanner/base/system.h"

enum { FIRST_PROGRESS_NS = 1000000000, PROGRESS_EVERY_NS = 200000000 };

/* A named program that starts one of the user's, as make does, is only a runner. */
static enum ls_standing standing_of(void *context, const char *program)
{
    struct ls_choice *choice = &((struct ls_suite *)context)->choice;
    if (choice->named && *program == '/' && strcmp(program, choice->named) != 0 &&
        ls_is_user_code(program))
        choice->named = NULL;
    return ls_standing_of(choice, program);
}

static bool has_leaks(const struct ls_report *report)
{
    return ls_report_total(report, LS_DIRECT).blocks || ls_report_total(report, LS_INDIRECT).blocks;
}

/* What leaked is all that such a report knows to be live, and nothing refers to its stacks. */
static void keep_leaking_stacks(struct ls_report *report)
{
    size_t kept = 0;
    LS_FOR_EACH (stack, &report->stacks) {
        struct ls_amount *totals = stack->totals;
        totals[LS_LIVE] = totals[LS_DIRECT];
        ls_amount_add(&totals[LS_LIVE], totals[LS_INDIRECT]);
        ls_amount_add(&totals[LS_LIVE], totals[LS_SUPPRESSED]);
        if (totals[LS_LIVE].blocks)
            report->stacks.items[kept++] = *stack;
    }
    report->stacks.count = kept;
    report->roots.count = report->holders.count = report->resident.count = 0;
    report->areas.count = report->size_classes.count = 0;
    report->profiled = false;
    if (!kept)
        report->modules.count = report->frames.count = 0;
}

static void name_leaker(struct ls_report *report, struct ls_arena *scratch)
{
    const char *command = *report->command ? report->command : report->program;
    LS_FOR_EACH (stack, &report->stacks) {
        struct ls_leaker leaker = {command, 1, stack->totals[LS_DIRECT],
                                   stack->totals[LS_INDIRECT]};
        if (leaker.direct.blocks || leaker.indirect.blocks)
            LS_PUSH(scratch, &stack->leakers, leaker);
    }
}

/* Each process is held against the whole baseline, so the order of the tests cannot matter. */
static bool has_new_leaks(const struct ls_suite *suite, struct ls_report *report,
                          struct ls_arena *scratch)
{
    struct ls_baseline_outcome outcome;
    if (suite->baseline && has_leaks(report))
        ls_subtract_known_leaks(report, suite->baseline, scratch, &outcome);
    return has_leaks(report);
}

static bool take_report(void *context, struct ls_report *report, struct ls_arena *scratch)
{
    struct ls_suite *suite = context;
    suite->reports_with_leaks += has_leaks(report);
    if (ls_standing_of(&suite->choice, report->program) == LS_COUNTS_IN_USER_CODE)
        ls_amount_add(&suite->left_out, ls_keep_users_leaks(report, scratch));
    if (!suite->terms.wants_inventory)
        keep_leaking_stacks(report);
    suite->leaking_processes += has_leaks(report);
    name_leaker(report, scratch);
    if (suite->observe)
        suite->observe(suite->observer, report, scratch);
    ls_error error = ls_sum_merge(&suite->sum, report, report->command, scratch);
    suite->error = suite->error ? suite->error : error;
    return suite->terms.fails_tests && has_new_leaks(suite, report, scratch);
}

static void show_progress(void *context, const struct ls_verdicts *so_far)
{
    struct ls_suite *suite = context;
    uint64_t now = ls_system_monotonic_ns();
    if (now < suite->next_progress_ns)
        return;
    suite->next_progress_ns = now + PROGRESS_EVERY_NS;
    char text[128];
    ls_format(text, sizeof text, " leakscan: %zu process(es) checked, %zu with leaks ",
              so_far->checked, suite->leaking_processes);
    ls_progress_show(text);
}

static LS_PRINTF(2, 3) void add_problem(struct ls_suite *suite, const char *format, ...)
{
    char text[2 * LS_PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    ls_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    LS_MUST_PUSH(suite->arena, &suite->sum.report.problems,
                 ls_arena_text(suite->arena, text, strlen(text)));
}

static void add_problems(struct ls_suite *suite, const char *name,
                         const struct ls_launch_outcome *outcome)
{
    const struct ls_verdicts *verdicts = &outcome->verdicts;
    int signal = outcome->child.interruption ? outcome->child.interruption : outcome->child.signal;
    if (signal)
        add_problem(suite, "the suite was cut short by signal %d (%s)", signal, strsignal(signal));
    else if (outcome->unchecked && ls_standing_of(&suite->choice, name) == LS_COUNTS_WHOLLY)
        add_problem(suite, "no check was made of %s: %s", name, outcome->unchecked);
    else if (!verdicts->checked && verdicts->fates[LS_FATE_NO_RUNTIME].count)
        add_problem(suite, "the runtime was loaded into none of the programs that count");
    if (verdicts->lost)
        add_problem(suite, "%u message(s) from the processes were lost", verdicts->lost);
    if (verdicts->fates[LS_FATE_LEAKED].count > suite->reports_with_leaks)
        add_problem(suite, "some processes reported their leaks themselves, being under a "
                           "'leakscan run' or linked with an older runtime");
    if (suite->error)
        add_problem(suite, "the reports could not be added up: %s", suite->error);
}

static const char *joined(struct ls_words words, struct ls_arena *arena)
{
    const char *text = words.items[0];
    for (size_t at = 1; at < words.count && strlen(text) < LS_PATH_MAX; at++)
        text = ls_arena_format(arena, "%s %s", text, words.items[at]);
    return text;
}

ls_error ls_suite_run(struct ls_suite *suite, struct ls_launch launch,
                      struct ls_launch_outcome *outcome)
{
    suite->terms.has_patterns = suite->choice.only.count || suite->choice.skip.count ||
                                (suite->choice.named && !ls_is_user_code(suite->choice.named));
    suite->sum = (struct ls_sum){.arena = suite->arena, .report = {.program = "", .allocator = ""}};
    suite->next_progress_ns = ls_system_monotonic_ns() + FIRST_PROGRESS_NS;
    launch.receiver =
        &(struct ls_receiver){suite->terms, suite, standing_of, take_report, show_progress};
    ls_error error = ls_launch(&launch, outcome);
    ls_progress_end();
    if (error)
        return error;

    struct ls_report *report = &suite->sum.report;
    report->command = joined(launch.words, suite->arena);
    report->directory = suite->choice.directory;
    report->pid = outcome->child.pid;
    report->unix_time = (int64_t)ls_system_unix_time();
    report->processes = (int64_t)ls_max(outcome->verdicts.checked, 1);
    if (!suite->error)
        suite->error = ls_sum_finish(&suite->sum);
    add_problems(suite, launch.words.items[0], outcome);
    return NULL;
}

void ls_suite_say_scope(const struct ls_suite *suite, const struct ls_verdicts *verdicts)
{
    ls_say("%zu process(es) were checked, and %zu of them leaked", verdicts->checked,
           suite->leaking_processes);
    ls_say_fate(verdicts, LS_FATE_LEFT_OUT,
                suite->terms.has_patterns
                    ? "process(es) were left out, by pattern or as the system's"
                    : "process(es) were left out as the system's (see --only)");
    if (suite->left_out.blocks)
        ls_say("%" PRId64 " byte(s) in %" PRId64
               " block(s) were left out, which system programs lost outside your modules",
               suite->left_out.bytes, suite->left_out.blocks);
    ls_say_fate(verdicts, LS_FATE_OFF, "process(es) had the check turned off");
    ls_say_unchecked(verdicts);
}
