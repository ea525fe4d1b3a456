#include "command/live/reach.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libproc.h>
#include <signal.h>
#include <string.h>
#include <sys/proc.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "scanner/base/error.h"
#include "scanner/base/output.h"
#include "scanner/protocol/darwin/listener_name.h"

/* Anyone can make a file of such a name, and a killed process leaves its own behind. */
static int connect_if_behind(const char *path, pid_t process)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strlcpy(address.sun_path, path, sizeof address.sun_path);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd < 0)
        return -errno;
    pid_t peer = 0;
    socklen_t size = sizeof peer;
    bool connected = fcntl(fd, F_SETFL, O_NONBLOCK) == 0 &&
                     connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
    int error = !connected && errno == EACCES ? EACCES : ENOENT;
    if (connected && !getsockopt(fd, SOL_LOCAL, LOCAL_PEERPID, &peer, &size) && peer == process)
        return fd;
    close(fd);
    return -error;
}

ls_error ls_reach(pid_t process, int *connection)
{
    char pattern[64];
    ls_format(pattern, sizeof pattern, LS_LISTENER_PREFIX "*", (int)process);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    int fd = -ENOENT;
    for (size_t i = 0; fd < 0 && i < found.gl_pathc; i++)
        fd = connect_if_behind(found.gl_pathv[i], process);
    globfree(&found);
    *connection = fd < 0 ? -1 : fd;
    return fd < 0 ? ls_error_from(fd) : NULL;
}

/* It fails with ESRCH for a process that has ended, reaped or not. */
static bool describe(pid_t process, struct proc_bsdshortinfo *info)
{
    return proc_pidinfo(process, PROC_PIDT_SHORTBSDINFO, 0, info, sizeof *info) == sizeof *info;
}

enum ls_process_state ls_process_state(pid_t process)
{
    struct proc_bsdshortinfo info;
    if (!describe(process, &info))
        return errno == ESRCH ? LS_PROCESS_GONE : LS_PROCESS_RUNNING;
    return info.pbsi_status == SSTOP ? LS_PROCESS_STOPPED : LS_PROCESS_RUNNING;
}

ls_processes ls_list_processes(struct ls_arena *arena)
{
    /* Room for those that start between the two calls. */
    int room = 2 * proc_listallpids(NULL, 0);
    pid_t *pids = room > 0 ? LS_NEW(arena, pid_t, (size_t)room) : NULL;
    int count = pids ? proc_listallpids(pids, room * (int)sizeof *pids) : 0;
    ls_processes found = {0};
    struct proc_bsdshortinfo info;
    for (int i = 0; i < count; i++)
        if (describe(pids[i], &info))
            LS_PUSH(arena, &found, (struct ls_process){pids[i], (pid_t)info.pbsi_ppid});
    return found;
}

const char *ls_why_unreachable(pid_t process)
{
    (void)process;
    return "is not listening";
}

pid_t ls_process_behind(pid_t process)
{
    struct proc_bsdshortinfo info;
    pid_t child = 0;
    if (describe(process, &info) && !strncmp(info.pbsi_comm, "leakscan", sizeof info.pbsi_comm))
        proc_listchildpids(process, &child, sizeof child);
    return child > 0 ? child : process;
}
