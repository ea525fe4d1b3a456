/* `leakscan watch`: repeated checks of a running process, and what grows between them. */
#include <stdlib.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/cli/show.h"
#include "command/cli/subcommands.h"
#include "command/live/reach.h"
#include "command/live/target.h"
#include "command/narrow/narrow.h"
#include "command/symbols/symbolize.h"
#include "command/watch/growth.h"
#include "scanner/base/system.h"

enum { DEFAULT_SECONDS = 5, DEFAULT_ROWS = 10, NAP_US = 200000 };

struct watch {
    struct ls_target target;
    struct ls_growth growth;
    struct ls_request request;
    double every;
    size_t count, rows;
    int status;
};

/* Returns whether the watch goes on. */
static bool check_once(struct watch *watch, struct ls_arena *arena)
{
    struct ls_report report;
    ls_error problem = ls_target_ask(&watch->target, LS_LIVE_ASK_PEEK, &report, arena);
    if (problem && watch->target.has_ended && watch->growth.checks) {
        ls_say("process %d has ended", (int)watch->target.pid);
        return false;
    }
    watch->status = problem ? LS_STATUS_INCOMPLETE : ls_status_of(&report);
    if (problem) {
        ls_say("%s", problem);
        return false;
    }
    /* Such a report may lack the figures, which would then all seem to grow. */
    LS_FOR_EACH (cause, &report.problems)
        ls_say("the check is incomplete: %s", *cause);
    if (report.problems.count && !report.stacks.count)
        return true;

    struct ls_request request = watch->request;
    request.report = &report;
    request.arena = arena;
    ls_symbolize_report(&report, NULL, arena);
    ls_narrow_report(&report, &request);
    ls_growth_add(&watch->growth, &request, watch->rows);
    return !ls_output_flush(request.out);
}

static void pause_between_checks(const struct watch *watch)
{
    uint64_t end = ls_system_monotonic_ns() + (uint64_t)(watch->every * 1e9);
    for (uint64_t now; (now = ls_system_monotonic_ns()) < end &&
                       ls_process_state(watch->target.pid) != LS_PROCESS_GONE;)
        ls_system_sleep_us(ls_min((end - now) / 1000 + 1, NAP_US));
}

static int run(const struct ls_arguments *arguments)
{
    struct ls_output out;
    struct watch watch = {.growth = {.arena = arguments->arena},
                          .request = {.out = &out,
                                      .metric = ls_metrics,
                                      .alloc_fns = ls_flag_values(arguments, "alloc-fn"),
                                      .functions = ls_flag_values(arguments, "function"),
                                      .modules = ls_flag_values(arguments, "module"),
                                      .color = ls_wants_color(STDOUT_FILENO),
                                      .width = ls_terminal_width(STDOUT_FILENO)},
                          .every = DEFAULT_SECONDS,
                          .count = SIZE_MAX,
                          .rows = DEFAULT_ROWS};
    ls_error error = ls_target_choose(&watch.target, arguments);
    if (error || (error = ls_flag_seconds(arguments, "every", &watch.every)) ||
        (error = ls_flag_count(arguments, "count", &watch.count)) ||
        (error = ls_flag_count(arguments, "top", &watch.rows)))
        return ls_fail("%s", error);
    ls_survive_failed_writes();
    ls_output_to_fd(&out, STDOUT_FILENO);
    for (bool goes_on = true; goes_on;) {
        struct ls_arena arena = {0};
        goes_on = check_once(&watch, &arena) && --watch.count;
        ls_arena_release(&arena);
        if (goes_on)
            pause_between_checks(&watch);
    }
    int failure = ls_finish_output(&out);
    return failure ? failure : watch.status;
}

static const struct ls_flag flags[] = {
    {"every", "SECONDS", "Wait this long between checks. The default is 5.", 0},
    {"count", "NUMBER", "Stop after this many checks, and not when the process ends.", 0},
    {"top", "NUMBER", "Show this many stacks. The default is 10.", 0},
    LS_TIMEOUT_FLAG,
    LS_NARROW_FLAGS,
    {0},
};

const struct ls_subcommand ls_watch_subcommand = {
    .name = "watch",
    .operands = "PID",
    .summary = "Check a running process again and again, and show which stacks grow.",
    .flags = flags,
    .min_operands = 1,
    .max_operands = 1,
    .more_help = ls_explain_live_status,
    .run = run,
};
