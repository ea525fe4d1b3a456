#include "scanner/check/stages.h"
#include "scanner/resident/resident.h"

void ls_report_add_problem(struct ls_report *report, ls_error problem, struct ls_arena *arena)
{
    static const char *const last_resort[] = {"leakscan ran out of memory"};
    if (!LS_PUSH(arena, &report->problems, *problem ? problem : *last_resort) &&
        !report->problems.count)
        report->problems = (__typeof__(report->problems)){(const char **)last_resort, 1, 1};
}

static bool find_roots(struct ls_check *check)
{
    const struct ls_subject *subject = check->subject;
    ls_error mystery = subject->libc ? ls_libc_mystery(subject->libc) : NULL;
    if (mystery) {
        ls_report_add_problem(check->report, mystery, check->arena);
        return false;
    }
    if (!ls_root_set_find(&check->roots, subject, check->options->roots, check->arena))
        return false;
    /* Its links to free chunks point into the last word of their neighbours. */
    bool has_used_it =
        subject->carved.count ? check->roots.heaps.count : check->roots.heap.block_count;
    if (has_used_it && subject->uses_system_allocator && !check->roots.knows_system_allocator)
        ls_report_add_problem(check->report,
                              "the C library's allocator is of a version that leakscan does not "
                              "know, and its own pointers may hide leaks",
                              check->arena);
    return true;
}

static void describe_leaks(struct ls_check *check)
{
    bool any_shown = false;
    for (size_t i = 0; i < check->leaks.count; i++) {
        ls_check_stack(check, check->leaks.items[i].stack);
        any_shown |=
            !check->options->only_new || !(check->leaks.items[i].flags & LS_BLOCK_REPORTED);
    }
    if (!any_shown)
        check->leaks.count = 0;
}

void ls_check_name_frames(struct ls_check *check, bool has_leaks)
{
    const struct ls_check_options *options = check->options;
    if (options->name_frames && !check->is_named && !check->arena->failed)
        check->naming_problem = options->name_frames(options->context, has_leaks);
    check->is_named = true;
}

static bool shows_leaks(const struct ls_report *report)
{
    return ls_report_total(report, LS_DIRECT).blocks || ls_report_total(report, LS_INDIRECT).blocks;
}

struct ls_findings ls_check_subject(const struct ls_subject *subject,
                                    const struct ls_check_options *options,
                                    struct ls_report *report, struct ls_arena *arena)
{
    struct ls_check check = {
        .subject = subject, .options = options, .report = report, .arena = arena};
    if (find_roots(&check) && ls_check_mark(&check)) {
        if (options->inventory) {
            ls_check_take_inventory(&check);
            ls_account_for_resident(&check.roots, report);
        }
        if (options->after_marking)
            options->after_marking(options->context, &check.roots, &check.leaks);
        describe_leaks(&check);
    }
    ls_arena_release(&check.paths.arena);
    if (options->release_subject)
        options->release_subject(options->context);

    ls_check_judge(&check);
    ls_check_name_frames(&check, shows_leaks(report));
    if (options->inventory) {
        ls_check_add_leak_holders(&check);
        ls_resident_note_excuses(report);
    }
    return (struct ls_findings){check.roots.heap.block_count, check.leaks, check.naming_problem,
                                check.asked};
}
