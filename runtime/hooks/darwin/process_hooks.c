/* The calls with which a process ends, lets go of its standard error, or sets a signal stack. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "runtime/hooks/darwin/interpose.h"
#include "runtime/life/exit.h"
#include "runtime/output/standard_error.h"
#include "runtime/task/darwin/live.h"

static atomic_int exiting_pid;

/* dyld calls this too, when main returns. */
LS_INTERPOSE(void, exit, int status)
{
    exiting_pid = ls_system_pid();
    real_exit(status);
}

/* exit() ends here, after every handler and with the streams flushed. */
LS_INLINE int last_status(int status, struct ls_caller caller)
{
    int pid = ls_system_pid();
    ls_listener_remove();
    bool checks = ls_checks_at_bare_exit() || pid == exiting_pid;
    return checks ? ls_last_check(status, caller, LS_AT_THE_END) : status;
}

LS_INTERPOSE(void, __exit, int status)
{
    real___exit(last_status(status, LS_CALLER()));
    LS_KEEP_FRAME();
}

LS_INTERPOSE(void, _exit, int status)
{
    real__exit(last_status(status, LS_CALLER()));
    LS_KEEP_FRAME();
}

void ls_exit_at_once(int status)
{
    _exit(status);
}

static void note_descriptor(int fd, bool replaced)
{
    if (fd == STDERR_FILENO && ls_runtime.mode == LS_RECORDING)
        ls_standard_error_is_going(replaced, (uintptr_t)exit);
}

/* To a program that closes all descriptors, those of live checks are not open. */
static bool may_close(int fd)
{
    note_descriptor(fd, false);
    if (!ls_service_owns(fd))
        return true;
    errno = EBADF;
    return false;
}

/* fclose and freopen come to these three. */
LS_INTERPOSE(int, close, int fd)
{
    return may_close(fd) ? real_close(fd) : -1;
}

LS_INTERPOSE_AS(extern, "close$NOCANCEL", int, close_without_cancelling, int fd)
{
    return may_close(fd) ? real_close_without_cancelling(fd) : -1;
}

LS_INTERPOSE(int, dup2, int from, int to)
{
    note_descriptor(to, true);
    return real_dup2(from, to);
}

LS_INTERPOSE(int, sigaltstack, const stack_t *stack, stack_t *old)
{
    stack_t wanted = stack ? *stack : (stack_t){0};
    int result = real_sigaltstack(stack, old);
    bool changed = stack && !result && ls_runtime.mode == LS_RECORDING;
    struct ls_thread *thread = changed ? ls_thread_claim() : NULL;
    if (thread)
        thread->signal_stack = wanted.ss_flags & SS_DISABLE ? 0 : (uintptr_t)wanted.ss_sp;
    return result;
}
