#include "command/live/reach.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "command/answer/namer.h"
#include "command/base/platform.h"
#include "scanner/base/file.h"
#include "scanner/protocol/linux/listener_name.h"

#define LISTENING_STREAM " 00010000 0001 01 "

enum { LARGEST_PROC_FILE = 1 << 30 };

/* The text of a file in /proc, or "". */
static const char *proc_text(pid_t process, const char *name, struct ls_arena *arena)
{
    struct ls_bytes text;
    const char *path = ls_arena_format(arena, "/proc/%d/%s", (int)process, name);
    return ls_file_read(path, LARGEST_PROC_FILE, arena, &text) ? "" : (const char *)text.data;
}

/* What follows "NAME:\t" in the process's status, to the end of the file; or "". */
static const char *status_field(pid_t process, const char *name, struct ls_arena *arena)
{
    const char *label = ls_arena_format(arena, "\n%s:\t", name);
    const char *at = strstr(proc_text(process, "status", arena), label);
    return at ? at + strlen(label) : "";
}

/* A process in a container knows itself by the last of its numbers. */
static int own_number(pid_t process, struct ls_arena *arena)
{
    long number = process;
    char *end;
    for (const char *at = status_field(process, "NSpid", arena); *at >= '0' && *at <= '9';
         at = end + (*end == '\t'))
        number = strtol(at, &end, 10);
    return (int)number;
}

static int connect_to(const char *name, size_t length, pid_t process)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    length = ls_min(length, sizeof address.sun_path - 1);
    memcpy(address.sun_path + 1, name, length);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -errno;
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    int error = ENOENT;
    if (connect(fd, (struct sockaddr *)&address,
                (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length)) != 0)
        error = errno == ECONNREFUSED ? ENOENT : errno;
    else if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == process)
        return fd;
    close(fd);
    return -error;
}

/* The table has "ADDRESS: REFERENCES PROTOCOL FLAGS TYPE STATE INODE NAME", also for connections.
 */
static bool is_listener(const char *table, const char *name)
{
    const char *line = memrchr(table, '\n', (size_t)(name - table));
    return line && memmem(line, (size_t)(name - line), LISTENING_STREAM, strlen(LISTENING_STREAM));
}

/* Anyone can take a name of this form, so each is tried until the right process is behind one. */
ls_error ls_reach(pid_t process, int *connection)
{
    struct ls_arena arena = {0};
    const char *mark =
        ls_arena_format(&arena, " @" LS_LISTENER_PREFIX, own_number(process, &arena));
    struct ls_bytes table = {0};
    int result =
        -ls_error_number(ls_file_read("/proc/net/unix", LARGEST_PROC_FILE, &arena, &table));
    if (!result)
        result = -ENOENT;
    const char *at = (const char *)table.data;
    while (result < 0 && at && *mark && (at = strstr(at, mark))) {
        at += strlen(" @");
        int fd = is_listener((const char *)table.data, at)
                     ? connect_to(at, strcspn(at, "\n"), process)
                     : -ENOENT;
        result = fd == -ENOENT ? result : fd;
    }
    ls_arena_release(&arena);
    *connection = result < 0 ? -1 : result;
    return result < 0 ? ls_error_from(result) : NULL;
}

enum ls_process_state ls_process_state(pid_t process)
{
    struct ls_arena arena = {0};
    char state = *status_field(process, "State", &arena);
    /* The first thread may end before the others. */
    bool ended = state == 'Z' && strtol(status_field(process, "Threads", &arena), NULL, 10) <= 1;
    ls_arena_release(&arena);
    if (ended || (kill(process, 0) != 0 && errno == ESRCH))
        return LS_PROCESS_GONE;
    return state == 'T' ? LS_PROCESS_STOPPED : LS_PROCESS_RUNNING;
}

static bool has_other_network(pid_t process, struct ls_arena *arena)
{
    struct stat ours, theirs;
    return stat("/proc/self/ns/net", &ours) == 0 &&
           stat(ls_arena_format(arena, "/proc/%d/ns/net", (int)process), &theirs) == 0 &&
           ours.st_ino != theirs.st_ino;
}

const char *ls_why_unreachable(pid_t process)
{
    struct ls_arena arena = {0};
    const char *reason = "is not listening";
    if (has_other_network(process, &arena))
        reason = "is in another network namespace (enter it with 'nsenter --net --target PID'), or "
                 "is not listening";
    else if (strstr(proc_text(process, "maps", &arena), ls_runtime_file_name))
        reason = "runs with leakscan, but is not listening";
    ls_arena_release(&arena);
    return reason;
}

static bool is_subcommand(pid_t process, const char *name, struct ls_arena *arena)
{
    const char *words = proc_text(process, "cmdline", arena);
    return *words && !strcmp(proc_text(process, "comm", arena), "leakscan\n") &&
           !strcmp(words + strlen(words) + 1, name);
}

ls_processes ls_list_processes(struct ls_arena *arena)
{
    ls_processes found = {0};
    glob_t all = {0};
    glob("/proc/[1-9]*", GLOB_NOSORT, NULL, &all);
    for (size_t i = 0; i < all.gl_pathc; i++) {
        struct ls_arena scratch = {0};
        pid_t pid = (pid_t)strtol(all.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        pid_t parent = (pid_t)strtol(status_field(pid, "PPid", &scratch), NULL, 10);
        LS_PUSH(arena, &found, (struct ls_process){pid, parent});
        ls_arena_release(&scratch);
    }
    globfree(&all);
    return found;
}

pid_t ls_process_behind(pid_t process)
{
    struct ls_arena arena = {0};
    ls_processes all = {0};
    pid_t found = process;
    if (is_subcommand(process, "run", &arena))
        all = ls_list_processes(&arena);
    LS_FOR_EACH (other, &all)
        if (found == process && other->parent == process &&
            !is_subcommand(other->pid, LS_NAMER_SUBCOMMAND, &arena))
            found = other->pid;
    ls_arena_release(&arena);
    return found;
}
