/* The task is a child that sends no signal when it ends, so plain waits do not see it. */
#include "runtime/task/task.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "cpu.h"
#include "runtime/task/linux/descriptors.h"
#include "runtime/task/linux/held_signals.h"
#include "runtime/task/linux/namespaces.h"
#include "runtime/task/service.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/cpu/protection_keys.h"
#include "scanner/libc/glibc/symbols.h"
#include "scanner/libc/threads.h"
#include "scanner/os/linux/sandbox.h"
#include "scanner/os/linux/signals.h"

enum {
    TASK_STACK = 512 << 10,
    SPARE_DESCRIPTORS = 8,
    STATUS_FAULT = 70,
    ERRAND_STACK = 64 << 10,
    RECHECK_MS = 1000,
};

struct job {
    void (*work)(void *);
    void *argument;
    int kept_fd, parent;
    uint64_t parent_thread;
    _Atomic uint32_t may_start;
    bool finished;
};

/* The kernel sets ENDED, and wakes the thread that waits for the task. */
enum { ENDED, WORKING, AWAITS_ERRAND };
static _Atomic uint32_t task_state;
static struct {
    void (*work)(void *);
    void *argument;
} errand;

static bool is_separate;

/* Ends with the parent, so that nothing is left behind when the program is killed. After an exec
 * by another thread the process is still there, but the parent's thread is not. */
static void follow_parent(int parent, uint64_t thread)
{
    ls_syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    /* The parent has no number in a process namespace that the program has just made. */
    long seen = ls_syscall(SYS_getppid);
    if (seen > 0 && (seen != parent || ls_syscall(SYS_tgkill, parent, thread, 0) == -ESRCH))
        ls_syscall(SYS_exit_group, 1);
}

static struct rlimit make_room_for_descriptors(void)
{
    struct rlimit old = {0};
    ls_syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &old);
    struct rlimit raised = {ls_min(old.rlim_cur + SPARE_DESCRIPTORS, old.rlim_max), old.rlim_max};
    ls_syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, NULL);
    return old;
}

static void end_after_fault(int signal)
{
    (void)signal;
    ls_syscall(SYS_exit_group, STATUS_FAULT);
}

static void reset_signals(void)
{
    /* By name it might be a wrapper that notes the handlers, in memory that the program shares. */
    __typeof__(&sigaction) set_action = ls_find_in(ls_libc_link_map(), "sigaction").address;
    /* Dumping core would, on older kernels, end every process that shares this memory. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
    for (size_t i = 0; i < LS_COUNT_OF(faults); i++) {
        set_action(faults[i], &(struct sigaction){.sa_handler = end_after_fault}, NULL);
        ls_set_signal_mask(SIG_UNBLOCK, ls_signal_bit(faults[i]), NULL);
    }
    set_action(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

static int task_main(void *argument)
{
    struct job *job = argument;
    follow_parent(job->parent, job->parent_thread);
    if (job->kept_fd != LS_KEEP_ALL_DESCRIPTORS)
        ls_close_all_but(job->kept_fd);
    make_room_for_descriptors();
    reset_signals();
    /* Stopped along with the program's group, it would keep the threads that it traces from
     * stopping. */
    ls_syscall(SYS_setpgid, 0, 0);
    ls_open_protection_keys();
    while (!job->may_start)
        ls_wait_while(&job->may_start, 0, 1000);
    job->work(job->argument);
    job->finished = true;
    return 0;
}

static int await_child(int child)
{
    int status = 0;
    while (ls_syscall(SYS_wait4, child, &status, __WALL, NULL) == -EINTR)
        continue;
    return status;
}

/* Runs its errands until it has ended, and gives its wait status. */
static int serve_task(int task, char *stack_top)
{
    int status = 0;
    for (uint32_t state; (state = task_state) != ENDED;) {
        if (state == AWAITS_ERRAND) {
            struct rlimit limit = make_room_for_descriptors();
            ls_call_on_stack(errand.work, errand.argument, stack_top);
            ls_syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, &limit, NULL);
            atomic_compare_exchange_strong(&task_state, &state, WORKING);
            ls_wake_all(&task_state);
        }
        ls_wait_while(&task_state, WORKING, RECHECK_MS);
        if (task_state != WORKING ||
            ls_syscall(SYS_wait4, task, &status, __WALL | WNOHANG | WUNTRACED, NULL) != task)
            continue;
        if (!WIFSTOPPED(status))
            return status;
        /* It was stopped before it had left the program's group, and only the program goes on. */
        ls_syscall(SYS_kill, task, SIGCONT);
    }
    return await_child(task);
}

void ls_task_run_on_caller(void (*work)(void *), void *argument)
{
    if (!is_separate) {
        work(argument);
        return;
    }
    errand.work = work;
    errand.argument = argument;
    task_state = AWAITS_ERRAND;
    ls_wake_all(&task_state);
    while (task_state == AWAITS_ERRAND)
        ls_wait_while(&task_state, AWAITS_ERRAND, RECHECK_MS);
}

static void run_on_this_thread(struct job *job, char *stack_top)
{
    struct rlimit limit = make_room_for_descriptors();
    uint64_t keys = ls_open_protection_keys();
    ls_call_on_stack(job->work, job->argument, stack_top);
    ls_restore_protection_keys(keys);
    ls_syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, &limit, NULL);
    job->finished = true;
}

static ls_error cause_of_end(int status)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_FAULT)
        return "the checking task met memory that it could not read";
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS
               ? "a system call filter killed the checking task; try subprocesses=0"
               : "the checking task was killed";
}

ls_error ls_task_run(void (*work)(void *), void *argument, int kept_fd, bool may_separate)
{
    static char *stack;
    if (!stack && !(stack = ls_memory_map(TASK_STACK + ERRAND_STACK)))
        return "out of memory";
    struct job job = {work, argument, kept_fd, ls_system_pid(), ls_thread_id(), 0, false};
    uint64_t program_mask = 0;
    ls_set_signal_mask(SIG_SETMASK, ~0ULL, &program_mask);

    if (may_separate)
        ls_sandbox_allow_trials();
    may_separate = may_separate && !ls_child_would_be_init();
    is_separate = true;
    task_state = WORKING;
    int task = may_separate ? clone(task_main, stack + TASK_STACK,
                                    CLONE_VM | CLONE_UNTRACED | CLONE_CHILD_CLEARTID, &job, NULL,
                                    NULL, &task_state)
                            : -1;
    ls_signals_allow_fatal();
    int status = 0;
    if (task > 0) {
        /* For kernels that let only ancestors trace. The others refuse, which does no harm. */
        if (ls_threads_are_several() || ls_thread_id() == ls_service_thread())
            ls_syscall(SYS_prctl, PR_SET_PTRACER, task);
        job.may_start = 1;
        ls_wake_all(&job.may_start);
        status = serve_task(task, stack + TASK_STACK + ERRAND_STACK);
    } else {
        is_separate = false;
        run_on_this_thread(&job, stack + TASK_STACK);
    }
    ls_set_signal_mask(SIG_SETMASK, program_mask, NULL);
    return job.finished ? NULL : cause_of_end(status);
}

bool ls_task_is_separate(void)
{
    return is_separate;
}

/* A child of the program's own thread would send it SIGCHLD. */
bool ls_task_may_start_processes(void)
{
    return is_separate;
}

int ls_task_copy(void)
{
    int parent = ls_system_pid();
    int copy = is_separate ? (int)ls_syscall(SYS_clone, CLONE_UNTRACED) : -1;
    if (copy == 0)
        follow_parent(parent, (uint64_t)parent);
    return copy;
}

void ls_task_end_copy(void)
{
    for (;;)
        ls_syscall(SYS_exit_group, 0);
}

void ls_task_await_copy(int copy)
{
    await_child(copy);
}
