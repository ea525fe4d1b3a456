#include "command/base/platform.h"

#include <errno.h>
#include <string.h>
#include <sys/event.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scanner/libc/modules.h"

enum { MOST_DESCRIPTORS_TO_CLOSE = 65536 };

const char ls_preload_variable[] = "DYLD_INSERT_LIBRARIES";
/* dyld splits at the first. An inherited list is also split at the second. */
const char ls_preload_specials[] = ": ";
const char ls_runtime_file_name[] = "libleakscan.dylib";

const char *ls_own_executable(struct ls_arena *arena)
{
    char path[LS_PATH_MAX];
    ls_executable_path(path, sizeof path);
    return *path ? ls_arena_text(arena, path, strlen(path)) : NULL;
}

bool ls_signal_is_from_system(const siginfo_t *signal)
{
    return signal->si_pid == 0;
}

static bool watch_for_end(int queue, pid_t process)
{
    struct kevent wanted;
    EV_SET(&wanted, process, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, NULL);
    return kevent(queue, &wanted, 1, NULL, 0, NULL) == 0;
}

static void guard(pid_t parent, pid_t child)
{
    setsid();
    for (int fd = (int)ls_min((uint64_t)getdtablesize(), MOST_DESCRIPTORS_TO_CLOSE); fd-- > 0;)
        close(fd);
    int queue = kqueue();
    if (!watch_for_end(queue, child))
        return;
    struct kevent end = {0};
    bool orphaned = watch_for_end(queue, parent)
                        ? kevent(queue, NULL, 0, &end, 1, NULL) == 1 && (pid_t)end.ident == parent
                        : errno == ESRCH;
    if (orphaned)
        kill(child, SIGKILL);
}

/* The kernel has no such service, so a process stands guard until either has ended. It is a
 * grandchild, so that the program has no child that it did not make. */
void ls_end_with_parent(pid_t parent)
{
    pid_t child = getpid();
    pid_t between = fork();
    if (between == 0) {
        if (fork() == 0)
            guard(parent, child);
        _exit(0);
    }
    if (between > 0)
        waitpid(between, NULL, 0);
}
