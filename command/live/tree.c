#include "command/live/tree.h"

#include <unistd.h>

#include "command/base/must.h"
#include "command/combine/family.h"
#include "command/combine/sum.h"
#include "command/live/reach.h"

struct member {
    pid_t pid;
    bool has_children;
};

typedef LS_VECTOR(struct member) members;

struct survey {
    struct ls_sum sum;
    struct ls_family family;
    LS_VECTOR(ls_error) unchecked;
    const char *program, *command; /* Of the first process that answered. */
};

/* Parents come before their children. */
static members list_members(pid_t top, struct ls_arena *arena)
{
    ls_processes all = ls_list_processes(arena);
    members found = {0};
    LS_MUST_PUSH(arena, &found, (struct member){top, false});
    for (size_t at = 0; at < found.count; at++) {
        LS_FOR_EACH (process, &all) {
            if (process->parent != found.items[at].pid || process->pid == getpid())
                continue;
            process->parent = 0;
            found.items[at].has_children = true;
            LS_MUST_PUSH(arena, &found, (struct member){process->pid, false});
        }
    }
    return found;
}

static ls_error add_report(struct survey *survey, struct ls_report *report, struct member member,
                           struct ls_arena *scratch)
{
    struct ls_arena *arena = survey->sum.arena;
    const char *name = ls_arena_format(scratch, "process %d", (int)member.pid);
    /* Such a report has no figures, and would take the resident rows of the others with it. */
    if (report->problems.count && !report->stacks.count) {
        LS_FOR_EACH (problem, &report->problems)
            LS_MUST_PUSH(arena, &survey->unchecked,
                         ls_arena_format(arena, "%s could not be checked: %s", name, *problem));
        return NULL;
    }
    if (!survey->sum.terms) {
        survey->program = ls_arena_format(arena, "%s", report->program);
        survey->command = ls_arena_format(arena, "%s", report->command);
    }
    ls_family_admit(&survey->family, report, member.has_children, scratch);
    return ls_sum_merge(&survey->sum, report, name, scratch);
}

static ls_error ask_member(struct survey *survey, struct ls_target *target, struct member member,
                           enum ls_live_kind question)
{
    struct ls_arena scratch = {0}, *arena = survey->sum.arena;
    struct ls_report report;
    ls_error refusal = ls_target_ask(target, question, &report, &scratch);
    ls_error error = refusal ? NULL : add_report(survey, &report, member, &scratch);
    if (refusal && !(target->has_ended && survey->sum.terms))
        LS_MUST_PUSH(arena, &survey->unchecked, ls_arena_format(arena, "%s", refusal));
    if (error)
        error = ls_arena_format(arena, "%s", error);
    ls_arena_release(&scratch);
    return error;
}

ls_error ls_tree_ask(struct ls_target *target, enum ls_live_kind question, struct ls_report *report,
                     struct ls_arena *arena)
{
    struct survey survey = {.sum = {.arena = arena}, .family = {.arena = arena}};
    target->pid = ls_process_behind(target->pid);
    members tree = list_members(target->pid, arena);
    ls_error error = ask_member(&survey, target, tree.items[0], question);
    for (size_t at = 1; !error && !target->has_ended && at < tree.count; at++) {
        struct ls_target other = {.pid = tree.items[at].pid, .timeout = target->timeout};
        /* A `leakscan run` would answer with its program, which is in the list itself. */
        if (ls_process_behind(other.pid) == other.pid)
            error = ask_member(&survey, &other, tree.items[at], question);
    }
    if (!error && !survey.sum.terms)
        return survey.unchecked.count ? survey.unchecked.items[0] : "no process answered";
    if (error || (error = ls_sum_finish(&survey.sum)))
        return error;
    *report = survey.sum.report;
    report->pid = target->pid;
    report->program = survey.program;
    report->command = survey.command;
    LS_FOR_EACH (problem, &survey.unchecked)
        LS_MUST_PUSH(arena, &report->problems, *problem);
    return NULL;
}
