/* The command is the tracer. The program runs at full speed, and untraced, until one of its
 * processes knocks because it has allocated a block that is wanted. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/personality.h>
#include <unistd.h>

#include "command/base/must.h"
#include "command/base/platform.h"
#include "command/explain/follow/linux/pursuit.h"
#include "scanner/base/system.h"

enum {
    KNOCK_RECHECK_NS = 2000000,
    /* A run may take this long, and so many times what the first one did. */
    PATIENCE_S = 120,
    PATIENCE_FACTOR = 20,
    GRACE_S = 5,
};

#define NS_PER_S 1000000000ULL

struct run {
    struct ls_follow *follow;
    struct ls_tracer tracer;
    LS_VECTOR(struct ls_followed *) processes;
    uint64_t deadline;
    bool is_ending;
};

/* Tables that are ordered by address would make each run allocate differently. */
ls_error ls_follow_prepare(void)
{
    int before = personality(0xffffffff);
    if (before >= 0)
        personality((unsigned)before | ADDR_NO_RANDOMIZE);
    return NULL;
}

static void answer_knock(struct run *run)
{
    struct ls_casebook *book = run->follow->book;
    uintptr_t desk = book->knocker_desk;
    if (!desk)
        return;
    struct ls_followed *process =
        ls_followed_attach(run->follow, &run->tracer, (int)book->knocker, desk);
    if (process)
        LS_MUST_PUSH(run->follow->arena, &run->processes, process);
    book->knocker_desk = 0;
    book->knocker = 0;
}

static bool has_stopped_thread(const struct ls_followed *process)
{
    LS_FOR_EACH (thread, &process->tracee.threads)
        if ((*thread)->state != LS_RUNNING)
            return true;
    return false;
}

/* Gives false if there was nothing to do. */
static bool take_news(struct run *run)
{
    for (size_t at = 0; at < run->processes.count; at++) {
        struct ls_followed *process = run->processes.items[at];
        if (!has_stopped_thread(process))
            continue;
        if (!ls_followed_take_news(process)) {
            ls_followed_release(process);
            run->processes.items[at] = run->processes.items[--run->processes.count];
        }
        return true;
    }
    return false;
}

/* The child passes the first signal on to the program, which ends with it after the second. */
static void end_program(struct run *run)
{
    if (run->tracer.child)
        kill(run->tracer.child, run->is_ending ? SIGKILL : SIGTERM);
    run->is_ending = true;
    run->deadline = ls_system_monotonic_ns() + GRACE_S * NS_PER_S;
}

static void trace(struct run *run, const sigset_t *awaited)
{
    struct ls_follow *follow = run->follow;
    while (run->tracer.child) {
        answer_knock(run);
        if (ls_system_monotonic_ns() > run->deadline) {
            follow->obstacle =
                run->is_ending ? follow->obstacle : "a later run did not end in time";
            end_program(run);
        }
        if (take_news(run) || ls_tracer_collect(&run->tracer, false))
            continue;
        int number = sigtimedwait(awaited, NULL, &(struct timespec){0, KNOCK_RECHECK_NS});
        if (number > 0 && number != SIGCHLD) {
            follow->was_interrupted = true;
            end_program(run);
        }
    }
    LS_FOR_EACH (process, &run->processes)
        ls_followed_release(*process);
}

void ls_follow_run(struct ls_follow *follow)
{
    sigset_t awaited, mask;
    struct sigaction child_action;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGTERM);
    sigprocmask(SIG_BLOCK, &awaited, &mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child_action);

    pid_t self = follow->book->tracer = getpid(), child = fork();
    if (!child) {
        ls_end_with_parent(self);
        sigaction(SIGCHLD, &child_action, NULL);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        follow->run_program(follow->context);
        _exit(0);
    }
    double patience = PATIENCE_S + PATIENCE_FACTOR * follow->first_run_seconds;
    struct run run = {.follow = follow,
                      .tracer = {.arena = follow->arena, .child = child},
                      .deadline = ls_system_monotonic_ns() + (uint64_t)patience * NS_PER_S};
    if (child < 0)
        follow->obstacle =
            ls_arena_format(follow->arena, "cannot run the program again: %s", strerror(errno));
    else
        trace(&run, &awaited);
    follow->book->is_closed = true;
    sigaction(SIGCHLD, &child_action, NULL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
}
