#include "command/outside/linux/process/copy.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command/outside/linux/trace/filter.h"
#include "command/outside/linux/trace/safe_point.h"
#include "scanner/pages/headroom.h"
#include "scanner/pages/linux/smaps.h"

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static struct ls_copy *to_discard;

static const struct ls_planned_call calls[] = {
    LS_PLANNED(clone, .known = 1, .arguments = {LS_COPY_FLAGS}),
    LS_PLANNED(wait4),
    LS_PLANNED(exit_group),
    LS_PLANNED(rt_sigreturn),
};

struct plan {
    struct ls_copy *copy;
    ls_error objection;
};

static void consider_mapping(void *context, const struct ls_usage *usage)
{
    struct plan *plan = context;
    if (usage->is_wiped_on_fork || usage->is_dropped_on_fork)
        ls_ranges_add(&plan->copy->left_out, plan->copy->captive->arena, usage->range);
    /* A fork may wait for the pager, which is stopped. */
    if (usage->has_pager)
        plan->objection = "it pages memory itself, with userfaultfd";
    if (usage->has_private_huge_pages)
        plan->objection = "it has huge pages, of which there may be too few for a copy";
}

ls_error ls_copy_plan(struct ls_copy *copy, struct ls_captive *captive,
                      const struct ls_program *program)
{
    struct plan plan = {copy, NULL};
    *copy = (struct ls_copy){.captive = captive, .program = program, .clone.memory = -1};
    ls_error error = ls_gadgets_find(&copy->gadgets, program);
    if (error)
        return error;
    if (!ls_has_room_for_copy(captive->living))
        return "memory is too short for a copy";
    return ls_smaps_each(captive->living, consider_mapping, &plan) ? plan.objection
                                                                   : "its mappings cannot be read";
}

/* The command was interrupted in the check, which shares nothing with this but the arena. */
static void discard_and_end(int number)
{
    to_discard->captive->arena = &(struct ls_arena){0};
    ls_copy_discard(to_discard);
    raise(number);
}

static void handle_endings(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler}, before;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < LS_COUNT_OF(endings); i++)
        if (sigaction(endings[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(endings[i], &action, NULL);
}

ls_error ls_copy_make(struct ls_copy *copy, const ls_mappings *mappings)
{
    struct ls_captive *captive = copy->captive;
    const struct ls_traced_thread *chosen = NULL;
    LS_FOR_EACH (thread, &captive->threads)
        if (!chosen && ls_can_inject_into(thread->id, mappings))
            chosen = thread;
    if (!chosen)
        return "none of its threads is on a stack that leakscan can borrow";
    ls_error error = ls_filter_objection(captive, chosen->id, calls, LS_COUNT_OF(calls));
    if (error)
        return error;
    struct ls_injection *injection = ls_injection_begin(captive, chosen->id, copy->gadgets);
    if (!injection)
        return "the state of its thread cannot be saved";
    error = ls_inject_clone(injection, &copy->clone);
    ls_injection_end(injection);
    if (copy->clone.id) {
        ls_offer_to_oom_killer(copy->clone.id);
        to_discard = copy;
        handle_endings(discard_and_end);
    }
    return error;
}

bool ls_copy_is_whole(const struct ls_copy *copy, const ls_mappings *mappings)
{
    struct ls_arena *arena = copy->captive->arena;
    ls_mappings own = {0};
    ls_ranges present = {0};
    if (ls_mappings_read_of(copy->clone.id, &own, arena))
        return false;
    LS_FOR_EACH (mapping, &own)
        ls_ranges_add(&present, arena, mapping->range);
    LS_FOR_EACH (range, &copy->left_out)
        ls_ranges_add(&present, arena, *range);
    ls_ranges_sort(&present);
    LS_FOR_EACH (mapping, mappings)
        if (mapping->kind != LS_MAPPING_FOREIGN && !ls_ranges_cover(&present, mapping->range))
            return false;
    return true;
}

static ls_error collect(struct ls_copy *copy, struct ls_clone clone)
{
    struct ls_captive *captive = copy->captive;
    ls_error error = ls_stop_any_thread(captive, copy->program);
    if (error || (error = ls_filter_objection(captive, captive->threads.items->id, calls + 1,
                                              LS_COUNT_OF(calls) - 1)))
        return error;
    struct ls_injection *injection =
        ls_injection_begin(captive, captive->threads.items->id, copy->gadgets);
    if (!injection)
        return "it has started another program";
    ls_inject_system_call(injection, SYS_wait4,
                          (uintptr_t[6]){(uintptr_t)clone.own_id, 0, __WALL | WNOHANG});
    ls_injection_end(injection);
    return NULL;
}

ls_error ls_copy_discard(struct ls_copy *copy)
{
    struct ls_clone clone = copy->clone;
    sigset_t all, usual;
    if (!clone.id)
        return NULL;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    copy->clone = (struct ls_clone){.memory = -1};
    handle_endings(SIG_DFL);
    if (clone.memory >= 0)
        close(clone.memory);
    if (kill(clone.id, SIGKILL) != 0)
        ptrace(PTRACE_KILL, clone.id, 0, 0);
    for (int status; waitpid(clone.id, &status, __WALL) == clone.id && WIFSTOPPED(status);)
        continue;
    ls_error error = collect(copy, clone);
    ls_captive_release(copy->captive);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    /* If the process has ended, another has inherited the copy. */
    return error && strcmp(error, "it has ended") != 0 ? error : NULL;
}
