/* `leakscan watch`: repeated checks of a running process, and what grows between them. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/base/destination.h"
#include "command/cli/show.h"
#include "command/cli/subcommands.h"
#include "command/live/reach.h"
#include "command/live/tree.h"
#include "command/narrow/narrow.h"
#include "command/symbols/symbolize.h"
#include "command/watch/growth.h"
#include "scanner/base/system.h"

enum { DEFAULT_SECONDS = 5, DEFAULT_ROWS = 10, NAP_US = 200000 };

struct watch {
    struct ls_target target;
    struct ls_growth growth;
    struct ls_request request;
    ls_growth_writer_fn *write;
    const char *output; /* A file that each check replaces, or NULL. */
    bool takes_tree;
    double every;
    size_t count, rows;
    int status;
};

static ls_error choose_format(struct watch *watch, const struct ls_arguments *arguments)
{
    static const struct {
        const char *name;
        ls_growth_writer_fn *write;
    } formats[] = {{"text", ls_write_growth_text},
                   {"json", ls_write_growth_json},
                   {"prometheus", ls_write_growth_prometheus}};
    const char *wanted = ls_flag_value(arguments, "format");
    for (size_t at = 0; at < LS_COUNT_OF(formats); at++)
        if (!strcmp(formats[at].name, wanted ? wanted : "text"))
            watch->write = formats[at].write;
    return watch->write
               ? NULL
               : ls_arena_format(arguments->arena,
                                 "unknown format '%s'; choose from text, json, prometheus", wanted);
}

static bool write_check(struct watch *watch, struct ls_request request)
{
    struct ls_destination file;
    ls_error error =
        watch->output ? ls_destination_open(&file, watch->output, request.arena) : NULL;
    if (!error) {
        request.out = watch->output ? &file.file.out : request.out;
        ls_growth_add(&watch->growth, &request);
        watch->write(&watch->growth, watch->rows);
        if (!watch->output)
            return !ls_output_flush(request.out);
        error = ls_destination_close(&file, NULL);
    }
    if (error)
        watch->status = ls_fail("%s", error);
    return !error;
}

/* Returns whether the watch goes on. */
static bool check_once(struct watch *watch, struct ls_arena *arena)
{
    struct ls_report report;
    ls_error problem = (watch->takes_tree ? ls_tree_ask : ls_target_ask)(
        &watch->target, LS_LIVE_ASK_PEEK, &report, arena);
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
    return write_check(watch, request);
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
                          .output = ls_flag_value(arguments, "output"),
                          .takes_tree = ls_flag_value(arguments, "tree") != NULL,
                          .every = DEFAULT_SECONDS,
                          .count = SIZE_MAX,
                          .rows = DEFAULT_ROWS};
    ls_error error = ls_target_choose(&watch.target, arguments);
    if (error || (error = ls_flag_seconds(arguments, "every", &watch.every)) ||
        (error = ls_flag_count(arguments, "count", &watch.count)) ||
        (error = ls_flag_count(arguments, "top", &watch.rows)) ||
        (error = choose_format(&watch, arguments)) ||
        (error = ls_destination_try(watch.output, arguments->arena)))
        return ls_fail("%s", error);
    if (watch.output && !strcmp(watch.output, "-"))
        watch.output = NULL;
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
    {"top", "NUMBER", "Show this many stacks, and resident rows. The default is 10.", 0},
    {"format", "FORMAT", "text, json (a line for each check) or prometheus.", 0},
    {"output", "FILE", "Replace FILE with each check, whole or not at all.", 'o'},
    LS_TREE_FLAG,
    LS_TIMEOUT_FLAG,
    LS_NARROW_FLAGS,
    {0},
};

const struct ls_subcommand ls_watch_subcommand = {
    .name = "watch",
    .operands = "PID",
    .summary = "Check a running process again and again, and show what grows.",
    .flags = flags,
    .min_operands = 1,
    .max_operands = 1,
    .more_help = ls_explain_live_status,
    .run = run,
};
