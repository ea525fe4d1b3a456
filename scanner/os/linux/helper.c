#include "scanner/os/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/base/vector.h"

enum { LAUNCH_STACK = 32 << 10, READ_STEP = 64 << 10, FIRST_FREE_FD = 3, EXIT_POLL_US = 100 };

#define LARGEST_ANSWER (1UL << 32)

struct launch {
    const char *const *argv, *const *environment;
    int socket, parent;
    long error;
};

static int launch_main(void *argument)
{
    struct launch *launch = argument;
    ls_syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    /* So that the children of a wrapper script can be killed with it. */
    ls_syscall(SYS_setpgid, 0, 0);
    long socket = ls_syscall(SYS_fcntl, launch->socket, F_DUPFD_CLOEXEC, FIRST_FREE_FD);
    ls_syscall(SYS_dup3, socket, 0, 0);
    ls_syscall(SYS_dup3, socket, 1, 0);
    ls_system_close(2);
    ls_syscall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY);
    /* Signals stay blocked: Ctrl-C is the program's business, and the helper ends with us. */
    if (ls_syscall(SYS_getppid) == launch->parent)
        launch->error = ls_syscall(SYS_execve, launch->argv[0], launch->argv, launch->environment);
    return 1;
}

/* Sends the input and collects the answer at the same time, so that neither side can block. */
static ls_error converse(int socket, struct ls_bytes input, int patience_ms, struct ls_arena *arena,
                         struct ls_bytes *output)
{
    LS_VECTOR(uint8_t) answer = {0};
    for (bool sending = true;;) {
        if (sending && !input.size) {
            ls_syscall(SYS_shutdown, socket, SHUT_WR);
            sending = false;
        }
        struct pollfd wanted = {socket, (short)(POLLIN | (sending ? POLLOUT : 0)), 0};
        struct timespec limit = {patience_ms / 1000, patience_ms % 1000 * 1000000L};
        if (ls_syscall(SYS_ppoll, &wanted, 1, &limit) == 0)
            return "it did not answer in time";
        if (wanted.revents & POLLOUT) {
            long sent =
                ls_syscall(SYS_sendto, socket, input.data, input.size, MSG_DONTWAIT | MSG_NOSIGNAL);
            size_t done = sent >= 0 ? (size_t)sent : (sent == -EAGAIN ? 0 : input.size);
            input = (struct ls_bytes){input.data + done, input.size - done};
        }
        if (answer.count > LARGEST_ANSWER || !LS_RESERVE(arena, &answer, READ_STEP))
            return "its answer does not fit in memory";
        long got = ls_syscall(SYS_recvfrom, socket, answer.items + answer.count,
                              answer.capacity - answer.count, MSG_DONTWAIT);
        if (got <= 0 && got != -EAGAIN && got != -EINTR)
            return NULL;
        answer.count += got > 0 ? (size_t)got : 0;
        *output = (struct ls_bytes){answer.items, answer.count};
    }
}

/* Returns the wait status, after killing a helper that takes longer than `patience_ms`. */
static int reap(int helper, int patience_ms)
{
    int status = 0;
    uint64_t deadline = ls_system_monotonic_ns() + (uint64_t)patience_ms * 1000000;
    while (ls_syscall(SYS_wait4, helper, &status, __WALL | WNOHANG, NULL) == 0) {
        if (ls_system_monotonic_ns() >= deadline && ls_syscall(SYS_kill, -helper, SIGKILL))
            ls_syscall(SYS_kill, helper, SIGKILL);
        ls_system_sleep_us(EXIT_POLL_US);
    }
    return status;
}

ls_error ls_helper_run(const char *const argv[], const char *const environment[],
                       struct ls_bytes input, int patience_ms, struct ls_arena *arena,
                       struct ls_bytes *output)
{
    *output = (struct ls_bytes){0};
    char *stack = ls_arena_alloc(arena, LAUNCH_STACK, 1);
    int sockets[2] = {-1, -1};
    long error = stack ? ls_syscall(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets)
                       : -ENOMEM;
    if (error)
        return ls_system_error_text((int)error);

    struct launch launch = {argv, environment, sockets[1], ls_system_pid(), 0};
    int helper = clone(launch_main, stack + LAUNCH_STACK, CLONE_VM | CLONE_VFORK, &launch);
    ls_system_close(sockets[1]);
    ls_error problem = NULL;
    if (helper < 0 || launch.error)
        problem = ls_system_error_text(helper < 0 ? errno : (int)launch.error);
    else
        problem = converse(sockets[0], input, patience_ms, arena, output);
    ls_system_close(sockets[0]);
    int status = helper < 0 ? 0 : reap(helper, problem ? 0 : patience_ms);
    return problem ? problem : ls_helper_failure(status, arena);
}
