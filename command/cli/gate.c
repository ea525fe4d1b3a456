#include "command/cli/gate.h"

#include <string.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/base/destination.h"
#include "command/base/paths.h"
#include "command/cli/writers.h"
#include "command/launch/environment.h"
#include "command/live/target.h"
#include "command/match/known_leaks.h"
#include "command/symbols/symbolize.h"
#include "command/symbols/variables.h"
#include "scanner/writers/text.h"

static ls_error check_destinations(const struct ls_gate *gate, struct ls_arena *arena)
{
    if (ls_would_replace(gate->save, gate->output, arena))
        return ls_arena_format(arena, "-o %s would overwrite the snapshot", gate->output);
    if (ls_would_replace(gate->launch.baseline_path, gate->output, arena))
        return ls_arena_format(arena, "-o %s would overwrite the baseline", gate->output);
    if (gate->show.format->binary && !gate->output)
        return "this format is binary; give -o FILE";
    ls_error error = ls_destination_try(gate->save, arena);
    return error ? error : ls_destination_try(gate->output, arena);
}

ls_error ls_gate_prepare(struct ls_gate *gate, const struct ls_arguments *arguments)
{
    struct ls_arena *arena = arguments->arena;
    const char *here = ".";
    *gate = (struct ls_gate){0};
    gate->launch = (struct ls_launch){.words = arguments->operands,
                                      .plain_malloc = ls_flag_value(arguments, "plain-malloc"),
                                      .arena = arena};
    gate->save = ls_flag_value(arguments, "save");
    gate->output = ls_flag_value(arguments, "output");
    ls_error error = ls_show_prepare(&gate->show, arguments);
    if (error || (error = ls_pass_options(arguments)) || (error = ls_make_absolute(&here, arena)) ||
        (error = ls_flag_baseline(arguments, &gate->launch.baseline_path, &gate->baseline)) ||
        (error = ls_pass_suppressions(&gate->launch, arguments)) ||
        (error = check_destinations(gate, arena)))
        return error;

    gate->leak_status = (int)ls_environment_options(STDERR_FILENO, arena).exitcode;
    const struct ls_request *request = &gate->show.request;
    if (request->view->needs_profile)
        return ls_arena_format(
            arena, "the view '%s' is of one process; record it with 'leakscan run --profile'",
            request->view->name);
    gate->suite = (struct ls_suite){
        .arena = arena,
        .choice = {.only = ls_flag_values(arguments, "only"),
                   .skip = ls_flag_values(arguments, "skip"),
                   .directory = ls_folder_of(here, arena)},
        .terms = {.wants_inventory = request->view != ls_views || request->metric_was_chosen},
        .baseline = gate->baseline};
    return request->metric->needs_profile ? ls_launch_set_option(&gate->launch, "profile", "1")
                                          : NULL;
}

ls_error ls_gate_apply_baseline(struct ls_gate *gate, struct ls_report *report)
{
    if (!gate->baseline)
        return NULL;
    /* The suite as a whole stands against it as one process would. */
    gate->baseline->processes = 1;
    ls_error error =
        ls_subtract_known_leaks(report, gate->baseline, gate->suite.arena, &gate->excused);
    /* A runner that failed may have left tests out. */
    if (gate->outcome.child.status)
        gate->excused = (struct ls_baseline_outcome){.known = gate->excused.known};
    gate->show.request.baseline = &gate->excused;
    return error;
}

bool ls_gate_may_talk(const struct ls_gate *gate)
{
    return gate->show.format == ls_formats || gate->output;
}

static void write_summary(const struct ls_gate *gate, const struct ls_report *report)
{
    struct ls_output out;
    ls_output_to_fd(&out, STDERR_FILENO);
    struct ls_text_style style = {.hide_records = true, .baseline = gate->show.request.baseline};
    ls_write_leaks_text(&out, report, &style, gate->suite.arena);
    ls_output_flush(&out);
}

/* A snapshot that cannot be saved does not keep the report from being shown. */
static ls_error present(struct ls_gate *gate, int *verdict)
{
    struct ls_arena *arena = gate->suite.arena;
    struct ls_show *show = &gate->show;
    struct ls_report *report = &gate->suite.sum.report;
    /* The file gets all leaks, so that it can be the next baseline. */
    ls_error unsaved = gate->save ? ls_save_snapshot(gate->save, report, arena) : NULL;
    ls_error error = ls_gate_apply_baseline(gate, report);
    *verdict = ls_status_of(report);
    /* Only now, since the next run will not have these names to match. */
    if (show->debug_folders && *show->debug_folders)
        ls_symbolize_report(report, show->debug_folders, arena);
    ls_name_variables(report, show->debug_folders, arena);

    bool is_text = show->format == ls_formats;
    if (ls_gate_may_talk(gate))
        ls_suite_say_scope(&gate->suite, &gate->outcome.verdicts);
    if (gate->suggests_explain && ls_gate_may_talk(gate) &&
        ls_report_total(report, LS_DIRECT).blocks)
        ls_suggest_explain(&gate->launch);
    struct ls_report whole = *report;
    whole.stacks.items = ls_arena_copy(arena, report->stacks.items,
                                       report->stacks.count * sizeof *report->stacks.items);
    if (!error)
        error = ls_show_write(show, report);
    if (!error && (gate->output || (is_text && show->request.view != ls_views)))
        write_summary(gate, &whole);
    return unsaved ? unsaved : error;
}

int ls_gate_present(struct ls_gate *gate)
{
    ls_survive_failed_writes();
    int verdict;
    ls_error error = present(gate, &verdict);
    if (verdict == LS_STATUS_LEAKS || !gate->leak_status)
        verdict = gate->leak_status;
    return error ? ls_fail("%s", error) : verdict;
}

void ls_gate_more_help(struct ls_output *out)
{
    ls_show_more_help(out);
    ls_explain_run_status(out);
}
