/* The part of a check that runs on the program's own thread. */
#include "runtime/check/check.h"

#include <errno.h>
#include <string.h>

#include "runtime/check/job.h"
#include "runtime/host/platform.h"
#include "runtime/options/settings.h"
#include "runtime/output/destination.h"
#include "runtime/profile/timeline.h"
#include "runtime/record/record.h"
#include "runtime/resources/flags.h"
#include "runtime/stacks/side_stack.h"
#include "runtime/task/task.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/libc/threads.h"

enum { TURN_RECHECK_MS = 1000, TURN_STACK = 128 << 10 };

#define ALL_SIGNALS UINT64_MAX

/* Tickets, so that a thread that checks in a loop cannot starve the exit. */
static _Atomic uint32_t next_ticket, now_serving;

/* A signal handler that checks, or exits, cannot wait behind its own thread. So signals are held
 * from the taking of a ticket to the end of the turn. */
static uint64_t take_turn(void)
{
    uint64_t signals = ls_signals_hold();
    uint32_t ticket = next_ticket++;
    for (uint32_t serving; (serving = now_serving) != ticket;) {
        if (ls_locks_are_inherited())
            now_serving = ticket;
        ls_wait_while(&now_serving, serving, TURN_RECHECK_MS);
    }
    return signals;
}

static void end_turn(uint64_t signals)
{
    if (++now_serving != next_ticket)
        ls_wake_all(&now_serving);
    ls_signals_restore(signals);
}

void ls_check_after_fork(void)
{
    next_ticket = now_serving = 0;
    ls_world_abandon();
}

bool ls_check_lacks_threads(void)
{
    return ls_locks_are_inherited() && ls_threads_are_miscounted();
}

static const char *expand_path(struct ls_arena *arena, const char *path, int pid, bool add_pid)
{
    const char *mark = strstr(path, "%p");
    if (!mark && add_pid)
        return ls_arena_format(arena, "%s.%d", path, pid);
    for (; mark; mark = strstr(path, "%p"))
        path = ls_arena_format(arena, "%.*s%d%s", (int)(mark - path), path, pid, mark + 2);
    return path;
}

static void choose_destinations(struct ls_job *job)
{
    const struct ls_check_request *request = job->request;
    const struct ls_options *options = &ls_settings.options;
    if (request->save_path)
        job->save_path = expand_path(&job->arena, request->save_path, job->process, false);
    else if (request->saves_by_option && *options->save)
        job->save_path = expand_path(&job->arena, options->save, job->process,
                                     job->process != ls_settings.first_pid);
    job->output_fd = request->snapshot_fd;
    if (request->prints) {
        job->output_fd = ls_report_descriptor(request->is_last);
        job->first_in_log = ls_log_begins(job->process);
    }
}

static void remember(const struct ls_job_result *result)
{
    struct ls_call call = LS_ENTER(LS_HOOK_COUNT);
    if (!call.thread)
        return;
    ls_set_phase(call.thread, LS_IN_RECORDS);
    for (size_t i = 0; call.outer_phase != LS_IN_RECORDS && i < result->found_count; i++)
        ls_flag_block(call.thread, result->found[i].address, result->found[i].stack,
                      LS_BLOCK_REPORTED);
    ls_leave(call);
}

static struct ls_check_outcome fail(const struct ls_check_request *request, const char *cause)
{
    char line[256];
    size_t length =
        ls_format(line, sizeof line, "==%d==ERROR: leakscan: the check is incomplete: %s\n",
                  ls_system_pid(), cause);
    if (request->prints)
        ls_write_all(ls_report_descriptor(false), line, ls_min(length, sizeof line - 1));
    return (struct ls_check_outcome){.incomplete = true, .failure = cause};
}

/* A copy of a descriptor holds its file open, so the task gets only those that it needs. */
static int needed_descriptor(const struct ls_job *job)
{
    const char *paths[] = {job->save_path, ls_settings.options.baseline};
    for (size_t i = 0; i < LS_COUNT_OF(paths); i++)
        if (paths[i] && (!strncmp(paths[i], "/dev/", 5) || !strncmp(paths[i], "/proc/", 6)))
            return LS_KEEP_ALL_DESCRIPTORS;
    return job->output_fd;
}

static ls_error run_in_task(struct ls_job *job)
{
    ls_error problem =
        ls_task_run(ls_job_run, job, needed_descriptor(job), ls_settings.options.subprocesses);
    if (!job->has_retired_threads)
        ls_world_abandon();
    ls_gate_open();
    return problem;
}

static struct ls_check_outcome run(struct ls_job *job)
{
    const struct ls_options *options = &ls_settings.options;
    job->process = ls_system_pid();
    job->caller = ls_current_thread();
    job->world = (struct ls_world){
        .process = job->process, .caller = ls_thread_id(), .method = options->stop};
    job->caller_state.id = job->world.caller;
    job->caller_state.thread_pointer = ls_thread_pointer();
    job->caller_state.is_at_call = true;
    choose_destinations(job);
    ls_world_prepare(options->stop);
    if (ls_runtime.profile)
        ls_timeline_measure_end();

    ls_error problem = run_in_task(job);
    /* Service managers' filters commonly kill whatever calls ptrace. */
    if (problem && job->is_stopping && job->world.method == LS_STOP_AUTO) {
        job->world.method = LS_STOP_SIGNALS;
        ls_memory_unmap(job->result, job->result_size);
        job->result = NULL;
        problem = run_in_task(job);
    }
    if (!problem && !(job->result && job->result->finished))
        problem = job->result ? "the copy of the process was killed" : "out of memory";
    if (problem)
        return fail(job->request, problem);
    if (job->result->found_count)
        remember(job->result);
    return job->result->outcome;
}

/* The program's stack may be a small one, and an address that was left on it could hide that leak
 * from later checks. No handler may run meanwhile: the kernel would take its signal stack for free.
 */
static void on_turns_stack(void (*work)(void *), void *argument)
{
    static char *stack;
    uint64_t mask = ls_postpone_signals();
    if (stack || (stack = ls_memory_map(TURN_STACK)))
        ls_call_on_stack(work, argument, stack + TURN_STACK);
    else
        work(argument);
    ls_admit_signals(mask);
}

struct turn {
    const struct ls_check_request *request;
    ls_error problem;
    const char *suppressions;
    struct ls_registers registers;
    struct ls_check_outcome outcome;
};

static void check_in_turn(void *argument)
{
    struct turn *turn = argument;
    const struct ls_check_request *request = turn->request;
    static struct ls_job *job;
    if (!job && !(job = ls_memory_permanent(sizeof *job))) {
        turn->outcome = fail(request, "out of memory");
        return;
    }
    *job = (struct ls_job){
        .request = request, .problem = turn->problem, .program_suppressions = turn->suppressions};

    struct ls_registers *registers = &job->caller_state.registers;
    *registers = turn->registers;
    uintptr_t deepest = registers->value[LS_REGISTER_SP];
    ls_platform_unwind_to_caller(registers, request->caller.function, request->caller.sp);
    /* Only a coroutine's stack needs this: of any other, the whole dead part is known. */
    if (registers->value[LS_REGISTER_SP] - deepest < 1UL << 20)
        job->caller_frames = (struct ls_range){deepest, registers->value[LS_REGISTER_SP]};

    turn->outcome = run(job);
    if (job->result)
        ls_memory_unmap(job->result, job->result_size);
    ls_arena_release(&job->arena);
}

struct ls_check_outcome ls_check(const struct ls_check_request *request)
{
    int saved = errno;
    struct ls_check_outcome outcome = {.skipped = true};
    if (!ls_start()) {
        outcome.incomplete = true;
    } else if (ls_settings.options.detect_leaks && !ls_program_turned_checks_off()) {
        ls_notice_longjmp();
        /* These run the program's code, which must be free to do anything. */
        ls_error problem = ls_platform_bypassed();
        const char *suppressions = ls_program_suppressions();
        if (ls_check_lacks_threads())
            problem = "the process was made among threads by vfork, _Fork or clone";
        uint64_t signals = take_turn();
        /* Only the one whose turn it is writes this, which spares the program's stack. */
        static struct turn turn;
        turn.request = request;
        turn.problem = problem;
        turn.suppressions = suppressions;
        ls_capture_registers(&turn.registers);
        on_turns_stack(check_in_turn, &turn);
        outcome = turn.outcome;
        end_turn(request->ends_program ? ALL_SIGNALS : signals);
    }
    errno = saved;
    return outcome;
}

struct errand {
    void (*work)(void *);
    void *argument;
};

static void run_errand(void *argument)
{
    const struct errand *errand = argument;
    ls_task_run(errand->work, errand->argument, LS_KEEP_ALL_DESCRIPTORS,
                ls_settings.options.subprocesses);
}

void ls_check_errand(void (*work)(void *), void *argument)
{
    int saved = errno;
    uint64_t signals = take_turn();
    on_turns_stack(run_errand, &(struct errand){work, argument});
    end_turn(signals);
    errno = saved;
}
