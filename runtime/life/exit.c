/* The check at exit, and the status that follows from it. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/ask/run.h"
#include "runtime/check/check.h"
#include "runtime/explain/explain.h"
#include "runtime/life/exit.h"
#include "runtime/life/run_news.h"
#include "runtime/options/settings.h"
#include "runtime/record/record.h"
#include "runtime/stacks/side_stack.h"
#include "scanner/base/system.h"
#include "scanner/libc/threads.h"
#include "scanner/os/lock.h"
#include "scanner/protocol/run.h"

enum { VERDICT_RECHECK_MS = 1000 };

/* A forked child makes its own last check, so each of these names the process. */
static _Atomic uint64_t judge; /* The process, then the thread that makes the check. */
static _Atomic uint32_t judged_process;
static struct ls_check_outcome last_outcome;
static int last_verdict;
static void (*_Atomic death_callback)(void);

void ls_call_before_failing(void (*callback)(void))
{
    death_callback = callback;
}

static int status_after(struct ls_check_outcome outcome)
{
    int leak_status = (int)ls_settings.options.exitcode;
    bool failed = outcome.incomplete || outcome.save_error;
    int status = failed && leak_status ? LS_STATUS_INCOMPLETE : 0;
    if (!failed && outcome.leaked_blocks)
        status = leak_status;
    const char *verdict = outcome.leaked_blocks ? LS_VERDICT_LEAKS : LS_VERDICT_CLEAN;
    if (failed || outcome.skipped)
        verdict = failed ? LS_VERDICT_INCOMPLETE : LS_VERDICT_OFF;
    ls_tell_run_verdict(verdict, status);
    return status;
}

static void deliver_failure(void *unused)
{
    (void)unused;
    ls_error cause = last_outcome.failure;
    struct ls_arena arena = {0};
    struct ls_report report = {.program = ls_settings.program, .problems = {&cause, 1, 1}};
    bool fails;
    ls_run_deliver(&report, &arena, &fails);
    ls_arena_release(&arena);
}

static bool is_descendant(void)
{
    return ls_settings.run_address && ls_system_pid() != ls_settings.run_pid;
}

/* A descendant must not fail the script or build that it is part of. */
static bool keeps_status(void)
{
    if (ls_settings.in_suite)
        return !ls_run.terms.fails_tests || !last_outcome.leaked_blocks;
    return is_descendant();
}

bool ls_checks_at_bare_exit(void)
{
    return ls_system_pid() == ls_settings.pid ||
           (ls_settings.in_suite && !ls_locks_are_inherited());
}

/* If a signal handler is ending the process, the hook that it interrupted will never go on. What
 * the exit handlers have freed since is still waiting for that. */
static void abandon_hook(void)
{
    struct ls_thread *thread = ls_current_thread();
    if (thread && thread->phase == LS_IN_RECORDS) {
        ls_thread_recover(thread);
        ls_catch_up(thread);
    }
}

static void reach_verdict(struct ls_caller caller, enum ls_occasion occasion)
{
    bool asked_by_program = occasion == LS_ASKED_BY_PROGRAM;
    struct ls_check_request request = {.caller = caller,
                                       .prints = !ls_settings.in_suite,
                                       .delivers = ls_settings.in_suite,
                                       .says_when_clean = !asked_by_program &&
                                                          !ls_settings.in_suite && !is_descendant(),
                                       .is_last = !asked_by_program,
                                       /* A callback may need a lock of another thread's. */
                                       .ends_program = occasion == LS_AT_THE_END && !death_callback,
                                       .saves_by_option = true,
                                       .snapshot_fd = -1};
    last_outcome = (struct ls_check_outcome){.skipped = true};
    if (ls_explaining)
        ls_explain_before_last_check();
    bool may_count = ls_run_may_count();
    if (may_count && (asked_by_program || ls_settings.check_at_exit))
        last_outcome = ls_check(&request);
    if (last_outcome.failure && request.delivers)
        ls_on_side_stack(deliver_failure, NULL);
    last_verdict = may_count ? status_after(last_outcome) : 0;
    if (!may_count && ls_system_pid() == ls_settings.pid)
        ls_tell_run_verdict(LS_VERDICT_LEFT_OUT, 0);
    judged_process = (uint32_t)ls_system_pid();
    if (ls_threads_are_several())
        ls_wake_all(&judged_process);
}

int ls_last_check(int status, struct ls_caller caller, enum ls_occasion occasion)
{
    if (ls_runtime.mode != LS_RECORDING)
        return status;
    /* Such a child may not allocate, and its parent answers for what it inherited. */
    if (occasion != LS_ASKED_BY_PROGRAM && ls_check_lacks_threads())
        return status;
    if (occasion != LS_ASKED_BY_PROGRAM && ls_settings.check_at_exit)
        abandon_hook();
    int pid = ls_system_pid();
    uint64_t self = (uint64_t)pid << 32 | (uint32_t)ls_thread_id();
    uint64_t earlier = judge;
    if (earlier >> 32 != (uint64_t)pid && atomic_compare_exchange_strong(&judge, &earlier, self))
        reach_verdict(caller, occasion);
    else if (earlier == self)
        return status;
    /* Another thread that ended the process now would cut the report short, and call it clean. */
    for (uint32_t seen; (seen = judged_process) != (uint32_t)pid;)
        ls_wait_while(&judged_process, seen, VERDICT_RECHECK_MS);

    if (!last_verdict || keeps_status() || (status & 0xff))
        return status;
    /* No exit handler runs, as with LeakSanitizer, but what the program printed is not lost. */
    if (occasion == LS_ASKED_BY_PROGRAM && ftrylockfile(stdout) == 0)
        fflush(stdout);
    void (*callback)(void) = atomic_exchange(&death_callback, NULL);
    if (callback)
        callback();
    if (ls_settings.options.abort_on_error && last_outcome.leaked_blocks)
        abort();
    return last_verdict;
}
