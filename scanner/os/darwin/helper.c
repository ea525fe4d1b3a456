/* Unlike on Linux the helper is an ordinary child, so the program gets a SIGCHLD for it. */
#include "scanner/os/helper.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scanner/base/darwin/call.h"
#include "scanner/base/output.h"
#include "scanner/base/system.h"

/* Returns 0 or an errno value. The helper gets none of the program's descriptors. */
static int spawn(pid_t *helper, const char *const argv[], const char *const environment[], int end)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    int error = posix_spawnattr_init(&attributes);
    if (error)
        return error;
    if (!(error = posix_spawn_file_actions_init(&actions))) {
        bool prepared =
            !posix_spawnattr_setflags(&attributes, POSIX_SPAWN_CLOEXEC_DEFAULT) &&
            !posix_spawn_file_actions_adddup2(&actions, end, STDIN_FILENO) &&
            !posix_spawn_file_actions_adddup2(&actions, end, STDOUT_FILENO) &&
            !posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
        error = prepared ? posix_spawn(helper, argv[0], &actions, &attributes, (char *const *)argv,
                                       (char *const *)environment)
                         : ENOMEM;
        posix_spawn_file_actions_destroy(&actions);
    }
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* What a helper that has stopped reading does not take is dropped. */
static void send_some(int end, struct ls_bytes *input)
{
    long sent = input->size ? ls_system_write(end, input->data, input->size) : 0;
    if (sent == -EAGAIN)
        return;
    input->size = sent > 0 ? input->size - (size_t)sent : 0;
    if (input->size)
        input->data += sent;
    else
        LS_CALL(shutdown(end, SHUT_WR));
}

static ls_error exchange(int end, struct ls_bytes input, int patience_ms, struct ls_buffer *answer)
{
    enum { STEP = 64 << 10 };
    send_some(end, &input);
    for (;;) {
        struct pollfd wanted = {end, (short)(POLLIN | (input.size ? POLLOUT : 0)), 0};
        if (LS_PERSIST(poll(&wanted, 1, patience_ms)) <= 0)
            return "it did not answer in time";
        if (input.size)
            send_some(end, &input);
        if (answer->bytes.count > UINT32_MAX || !LS_RESERVE(answer->arena, &answer->bytes, STEP))
            return "its answer does not fit in memory";
        long got = ls_system_read(end, answer->bytes.items + answer->bytes.count, STEP);
        if (got > 0)
            answer->bytes.count += (size_t)got;
        else if (got != -EAGAIN)
            return NULL;
    }
}

/* If the program has taken the status, the answer must speak for itself. */
static int await_end(pid_t helper, int patience_ms)
{
    int status = 0;
    for (int waited_ms = 0; LS_PERSIST(waitpid(helper, &status, WNOHANG)) == 0; waited_ms++) {
        if (waited_ms >= patience_ms)
            LS_CALL(kill(helper, SIGKILL));
        ls_system_sleep_us(1000);
    }
    return status;
}

ls_error ls_helper_run(const char *const argv[], const char *const environment[],
                       struct ls_bytes input, int patience_ms, struct ls_arena *arena,
                       struct ls_bytes *output)
{
    *output = (struct ls_bytes){0};

    int ends[2] = {-1, -1};
    int error = (int)LS_CALL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    if (error)
        return ls_system_error_text(error);
    LS_CALL(fcntl(ends[0], F_SETFD, FD_CLOEXEC));
    LS_CALL(fcntl(ends[0], F_SETFL, O_NONBLOCK));
    LS_CALL(fcntl(ends[0], F_SETNOSIGPIPE, 1));

    pid_t helper = 0;
    error = spawn(&helper, argv, environment, ends[1]);
    ls_system_close(ends[1]);
    struct ls_buffer answer = {.arena = arena};
    ls_error problem =
        error ? ls_system_error_text(error) : exchange(ends[0], input, patience_ms, &answer);
    ls_system_close(ends[0]);
    *output = (struct ls_bytes){answer.bytes.items, answer.bytes.count};
    int status = error ? 0 : await_end(helper, problem ? 0 : patience_ms);
    return problem ? problem : ls_helper_failure(status, arena);
}
