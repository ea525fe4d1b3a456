/* macOS has no task that shares memory unseen, so a check runs on the calling thread, and marks in
 * place and alone: starting a thread needs a lock that a stopped one may hold. */
#include "runtime/task/task.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cpu.h"
#include "scanner/base/darwin/call.h"
#include "scanner/base/memory.h"

enum { CHECK_STACK = 512 << 10 };

static bool processes_forbidden;
static atomic_bool background_is_busy;

ls_error ls_task_run(void (*work)(void *), void *argument, int kept_fd, bool may_separate)
{
    static char *stack;
    if (!stack && !(stack = ls_memory_map(CHECK_STACK)))
        return "out of memory";
    uint64_t signals = ls_signals_hold();
    /* SIGPIPE goes to the whole process here, so blocking it on this thread would not do. */
    bool raises_sigpipe = LS_CALL(fcntl(kept_fd, F_GETNOSIGPIPE)) == 0;
    if (raises_sigpipe)
        LS_CALL(fcntl(kept_fd, F_SETNOSIGPIPE, 1));
    processes_forbidden = !may_separate;
    ls_call_on_stack(work, argument, stack + CHECK_STACK);
    processes_forbidden = false;
    if (raises_sigpipe)
        LS_CALL(fcntl(kept_fd, F_SETNOSIGPIPE, 0));
    ls_signals_restore(signals);
    return NULL;
}

bool ls_task_is_separate(void)
{
    return false;
}

/* The program would see the copy end, and could wait for it. */
int ls_task_copy(void)
{
    return -ENOTSUP;
}

void ls_task_end_copy(void)
{
    _exit(0);
}

void ls_task_await_copy(int copy)
{
    (void)copy;
}

void ls_task_parallel(unsigned threads, void (*work)(void *context, unsigned number), void *context)
{
    (void)threads;
    work(context, 0);
}

static void *background_main(void *work)
{
    ((void (*)(void))work)();
    background_is_busy = false;
    return NULL;
}

/* libSystem does not work on a thread that libpthread does not know. */
bool ls_task_in_background(void (*work)(void))
{
    if (atomic_exchange(&background_is_busy, true))
        return false;
    pthread_t thread;
    uint64_t signals = ls_signals_hold();
    bool started = pthread_create(&thread, NULL, background_main, (void *)work) == 0;
    ls_signals_restore(signals);
    if (started)
        pthread_detach(thread);
    else
        background_is_busy = false;
    return started;
}

/* A thread ends with the process. */
void ls_task_end_background(void)
{
}

uint64_t ls_signals_hold(void)
{
    sigset_t all = ~(sigset_t)0;
    sigset_t before = 0;
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

void ls_signals_restore(uint64_t held)
{
    pthread_sigmask(SIG_SETMASK, &(sigset_t){(sigset_t)held}, NULL);
}

bool ls_task_may_start_processes(void)
{
    return !processes_forbidden;
}

void ls_task_run_on_caller(void (*errand)(void *), void *argument)
{
    errand(argument);
}
