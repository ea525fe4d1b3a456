#include "command/launch/child.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command/base/platform.h"
#include "scanner/base/output.h"

enum { SHELL_SIGNAL_BASE = 128, NOT_STARTED = 127 };

static volatile pid_t signal_target;
static volatile sig_atomic_t interruption;
static _Atomic uint32_t *bell;

/* The rest cannot be caught, or must act on the command too, as job control does. */
static bool is_passed_on(int number)
{
    static const int kept[] = {SIGKILL, SIGSTOP, SIGCHLD, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    for (size_t at = 0; at < LS_COUNT_OF(kept); at++)
        if (number == kept[at])
            return false;
    return true;
}

static bool child_has_it_already(int number, const siginfo_t *signal)
{
    if (!ls_signal_is_from_system(signal))
        return signal->si_pid == signal_target;
    /* A terminal signals its whole foreground group, but tells only a session's leader that it has
     * hung up. */
    bool from_terminal = number == SIGINT || number == SIGQUIT || number == SIGWINCH ||
                         (number == SIGHUP && getsid(0) != getpid());
    return from_terminal && getpgid(signal_target) == getpgrp();
}

static void pass_on(int number, siginfo_t *signal, void *context)
{
    (void)context;
    int saved = errno;
    bool asks_to_end =
        number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
    /* A script may well clear up by signalling its own group. */
    if (asks_to_end && signal->si_pid != signal_target)
        interruption = number;
    /* A fault of the command's own would otherwise come again for ever. */
    bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
    if (is_fault && signal->si_code > 0 && signal->si_code != SI_USER)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    else if (!child_has_it_already(number, signal))
        kill(signal_target, number);
    errno = saved;
}

static void ring(int number)
{
    (void)number;
    ++*bell;
}

/* A shell takes the terminal back only when its own child, the command, stops. Anywhere but in a
 * shell's foreground job the command goes on, since nobody would know to continue it. */
static void stop_with(pid_t child)
{
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    pid_t self = getpid(), group = getpgid(child), foreground = tcgetpgrp(terminal);
    bool is_job = getpgrp() == self && getsid(0) != self && foreground > 0 &&
                  (foreground == self || foreground == group);
    /* Asked again, for after Ctrl-Z both have stopped and been continued by now. */
    siginfo_t stop = {0};
    if (waitid(P_PID, (id_t)child, &stop, WSTOPPED | WNOHANG) == 0 && stop.si_pid && is_job) {
        (void)raise(stop.si_status);
        /* The shell knows nothing of a group that the program has made for itself. */
        if (group != self && tcgetpgrp(terminal) == self)
            tcsetpgrp(terminal, foreground);
        if (group != self)
            kill(-group, SIGCONT);
    }
    if (terminal >= 0)
        close(terminal);
}

static siginfo_t await_end(pid_t child, struct ls_pastime pastime)
{
    for (;;) {
        uint32_t rung = *pastime.bell;
        siginfo_t news = {0};
        if (waitid(P_PID, (id_t)child, &news, WEXITED | WSTOPPED | WNOWAIT | WNOHANG) != 0)
            return news;
        if (!news.si_pid)
            pastime.work(pastime.context, rung);
        else if (news.si_code == CLD_STOPPED || news.si_code == CLD_TRAPPED)
            stop_with(child);
        else
            return news;
    }
}

/* Every signal is blocked on entry and on return. The child is reaped only after that, so that no
 * signal goes to a process id that has been reused. */
static void relay_until_end(struct ls_child *child, const sigset_t *all, struct ls_pastime pastime)
{
    struct sigaction before[NSIG];
    struct sigaction relay = {.sa_sigaction = pass_on, .sa_mask = *all, .sa_flags = SA_SIGINFO};
    bool replaced[NSIG] = {false};
    signal_target = child->pid;
    interruption = 0;
    bell = pastime.bell;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = ring}, NULL);
    for (int number = 1; number < NSIG; number++)
        replaced[number] = is_passed_on(number) && sigaction(number, &relay, &before[number]) == 0;

    sigprocmask(SIG_UNBLOCK, all, NULL);
    siginfo_t end = await_end(child->pid, pastime);
    sigprocmask(SIG_BLOCK, all, NULL);
    waitpid(child->pid, NULL, 0);
    *(end.si_code == CLD_EXITED ? &child->status : &child->signal) = end.si_status;
    child->interruption =
        interruption && before[interruption].sa_handler != SIG_IGN ? interruption : 0;

    for (int number = 1; number < NSIG; number++)
        if (replaced[number])
            sigaction(number, &before[number], NULL);
}

ls_error ls_child_run(struct ls_child *child, ls_child_fn *start, const void *context,
                      struct ls_pastime pastime)
{
    *child = (struct ls_child){0};
    int failure[2]; /* A successful exec closes it unwritten. */
    if (pipe(failure) != 0)
        return ls_error_from(errno);
    fcntl(failure[1], F_SETFD, FD_CLOEXEC);

    /* While SIGCHLD is ignored a child's status is lost. The child gets back what we were given. */
    struct sigaction child_action;
    sigset_t all;
    sigset_t mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child_action);

    pid_t parent = getpid();
    child->pid = fork();
    int error = child->pid < 0 ? errno : 0;
    if (child->pid == 0) {
        close(failure[0]);
        ls_end_with_parent(parent);
        sigaction(SIGCHLD, &child_action, NULL);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        error = ls_error_number(start(context));
        ls_write_all(failure[1], &error, sizeof error);
        _exit(NOT_STARTED);
    }
    close(failure[1]);
    if (child->pid > 0) {
        relay_until_end(child, &all, pastime);
        if (read(failure[0], &error, sizeof error) != sizeof error)
            error = 0;
    }
    close(failure[0]);
    sigaction(SIGCHLD, &child_action, NULL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return ls_error_from(error);
}

void ls_end_by_signal(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(number);
    _exit(SHELL_SIGNAL_BASE + number);
}
