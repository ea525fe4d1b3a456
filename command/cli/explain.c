/* `leakscan explain`: runs a program again and again, to tell how each of its leaks came about. */
#include "command/explain/explain.h"
#include "command/base/console.h"
#include "command/base/must.h"
#include "command/cli/gate.h"
#include "command/cli/subcommands.h"
#include "command/narrow/narrow.h"

enum { USUAL_RECORDS = 10 };

/* No run is spent on a record that the baseline or a filter keeps out of the report. */
static const bool *records_shown(struct ls_gate *gate)
{
    struct ls_arena *arena = gate->suite.arena;
    struct ls_report trial = gate->suite.sum.report;
    struct ls_request request = gate->show.request;
    size_t count = trial.stacks.count;
    trial.stacks.items = LS_MUST_NEW(arena, struct ls_stack, count);
    for (size_t at = 0; at < count; at++)
        trial.stacks.items[at] = gate->suite.sum.report.stacks.items[at];
    trial.holders.count = trial.objects.count = trial.resident.count = 0;
    request.alloc_fns.count = 0;
    request.fold = false;
    ls_gate_apply_baseline(gate, &trial);
    ls_narrow_report(&trial, &request);
    bool *is_shown = LS_MUST_NEW(arena, bool, count);
    for (size_t at = 0; at < count; at++)
        is_shown[at] = trial.stacks.items[at].totals[LS_DIRECT].blocks > 0;
    return is_shown;
}

static ls_error prepare(struct ls_gate *gate, struct ls_inquiry *inquiry,
                        const struct ls_arguments *arguments)
{
    size_t most_records = USUAL_RECORDS;
    ls_error error = ls_flag_count(arguments, "top", &most_records);
    if (error || (error = ls_gate_prepare(gate, arguments)))
        return error;
    if (gate->show.request.metric->needs_profile)
        return "explain records no profile; 'leakscan run --profile' does";
    gate->suite.choice.named = ls_real_program(*arguments->operands.items, arguments->arena);
    *inquiry = (struct ls_inquiry){.suite = &gate->suite,
                                   .launch = gate->launch,
                                   .most_records = most_records,
                                   .shows_progress = ls_gate_may_talk(gate),
                                   .debug_folders = gate->show.debug_folders};
    return NULL;
}

static int run(const struct ls_arguments *arguments)
{
    struct ls_gate gate;
    struct ls_inquiry inquiry;
    ls_error error = prepare(&gate, &inquiry, arguments);
    if (error)
        return ls_fail("%s", error);
    error = ls_inquiry_begin(&inquiry);
    gate.outcome = inquiry.outcome;
    size_t left_out = error ? 0 : ls_inquiry_follow(&inquiry, records_shown(&gate));
    ls_inquiry_close(&inquiry);
    if (error)
        return ls_status_after(error, gate.outcome.failure_status);
    if (left_out && ls_gate_may_talk(&gate))
        ls_say("%zu smaller record(s) were not followed; --top takes more", left_out);
    return ls_status_of_run(&gate.outcome, ls_gate_present(&gate));
}

static void more_help(struct ls_output *out)
{
    ls_write_text(out, "\nThe program runs SEVERAL TIMES, with all of its side effects: it writes "
                       "its files and sends\nits requests again. Each run gets the same standard "
                       "input. Only the first one's output is shown.\n");
    ls_gate_more_help(out);
}

static const struct ls_flag flags[] = {
    {"top", "N", "Explain the N largest direct leaks. The default is 10.", 0},
    {"save", "FILE", "Also write a snapshot, with the stories.", 0},
    LS_CHOICE_FLAGS,
    LS_BASELINE_FLAG,
    LS_SUPPRESSIONS_FLAG,
    LS_PLAIN_MALLOC_FLAG,
    LS_OPTIONS_FLAG,
    LS_SHOW_FLAGS,
    {0},
};

const struct ls_subcommand ls_explain_subcommand = {
    .name = "explain",
    .operands = "[--] PROGRAM [ARG]...",
    .summary = "Run a program several times, and show where each leak's last pointer was lost.",
    .flags = flags,
    .min_operands = 1,
    .max_operands = LS_ANY_NUMBER,
    .takes_program = true,
    .downloads_names = true,
    .more_help = more_help,
    .run = run,
};
