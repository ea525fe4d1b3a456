/* Each message is its size and then its bytes. An empty one shows that the work goes on. */
#include "command/answer/namer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command/answer/name_cache.h"
#include "command/base/platform.h"
#include "scanner/base/system.h"
#include "scanner/protocol/wire.h"

enum { POLL_MS = 100, PATIENCE_MS = 20000, BUSY_SIGN_EVERY_NS = 500000000 };

struct line {
    int fd;
    void (*waiting)(void *context); /* NULL waits for ever. */
    void *context;
};

static bool transfer(struct line line, short direction, uint8_t *data, size_t size)
{
    for (int silence_ms = 0; size;) {
        int ready = poll(&(struct pollfd){line.fd, direction, 0}, 1, line.waiting ? POLL_MS : -1);
        silence_ms = ready ? 0 : silence_ms + POLL_MS;
        if (silence_ms > PATIENCE_MS)
            return false;
        if (line.waiting)
            line.waiting(line.context);
        if (ready <= 0)
            continue;
        ssize_t done = direction == POLLIN ? recv(line.fd, data, size, MSG_DONTWAIT)
                                           : send(line.fd, data, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (!done || (done < 0 && errno != EINTR && errno != EAGAIN))
            return false;
        data += done > 0 ? done : 0;
        size -= done > 0 ? (size_t)done : 0;
    }
    return true;
}

static bool send_message(struct line line, struct ls_bytes message)
{
    return transfer(line, POLLOUT, (uint8_t *)&message.size, sizeof message.size) &&
           transfer(line, POLLOUT, (uint8_t *)message.data, message.size);
}

static bool receive_message(struct line line, struct ls_buffer *message)
{
    size_t size = 0;
    while (!size)
        if (!transfer(line, POLLIN, (uint8_t *)&size, sizeof size))
            return false;
    if (!LS_RESERVE(message->arena, &message->bytes, size) ||
        !transfer(line, POLLIN, message->bytes.items, size))
        return false;
    message->bytes.count = size;
    return true;
}

/* In a group of its own, the terminal's signals pass it by. */
static int spawn(const char *command, int socket, pid_t *pid)
{
    /* Without LD_PRELOAD it is not checked in turn, and libdw stays off the network. */
    static const char *const environment[] = {"DEBUGINFOD_URLS=", "LEAKSCAN_REPORT=0", NULL};
    const char *const words[] = {command, LS_NAMER_SUBCOMMAND, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    int error = posix_spawn(pid, command, &actions, &attributes, (char *const *)words,
                            (char *const *)environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static ls_error start(struct ls_namer *namer, struct ls_arena *arena)
{
    const char *command = ls_own_executable(arena);
    int ends[2];
    if (!command)
        return "the command's own path is unknown";
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return ls_error_from(errno);
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    pid_t pid;
    int error = spawn(command, ends[1], &pid);
    close(ends[1]);
    if (error)
        close(ends[0]);
    else
        *namer = (struct ls_namer){pid, ends[0]};
    return ls_error_from(error);
}

ls_error ls_namer_ask(struct ls_namer *namer, struct ls_bytes question, struct ls_buffer *answer,
                      void (*waiting)(void *context), void *context)
{
    ls_error error = namer->pid ? NULL : start(namer, answer->arena);
    struct line line = {namer->socket, waiting, context};
    if (error || (send_message(line, question) && receive_message(line, answer)))
        return error;
    ls_namer_stop(namer);
    return "the process that names frames crashed or hung";
}

void ls_namer_stop(struct ls_namer *namer)
{
    if (!namer->pid)
        return;
    close(namer->socket);
    kill(namer->pid, SIGKILL);
    while (waitpid(namer->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    *namer = (struct ls_namer){0};
}

static const struct line to_the_run = {.fd = STDIN_FILENO};

/* Sent from the work itself, not from a timer, so that a real hang still shows as one. */
static void show_busy(void)
{
    static uint64_t last;
    uint64_t now = ls_system_monotonic_ns();
    if (now - last < BUSY_SIGN_EVERY_NS)
        return;
    last = now;
    send_message(to_the_run, (struct ls_bytes){0});
}

static bool serve_one(struct ls_name_cache *cache, struct ls_arena *arena)
{
    struct ls_buffer question = {.arena = arena}, answer = {.arena = arena};
    if (!receive_message(to_the_run, &question))
        return false;
    struct ls_report report;
    ls_error error =
        ls_wire_read((struct ls_bytes){question.bytes.items, question.bytes.count}, arena, &report);
    if (!error)
        error = ls_name_from_cache(cache, &report, show_busy, arena);
    struct ls_output out;
    ls_output_to_buffer(&out, &answer);
    ls_wire_write_dialect(&out, NULL, &report, error);
    return !ls_output_flush(&out) &&
           send_message(to_the_run, (struct ls_bytes){answer.bytes.items, answer.bytes.count});
}

void ls_namer_serve(void)
{
    struct ls_name_cache cache = {0};
    for (bool goes_on = true; goes_on;) {
        struct ls_arena arena = {0};
        goes_on = serve_one(&cache, &arena);
        ls_arena_release(&arena);
    }
    ls_name_cache_release(&cache);
}
