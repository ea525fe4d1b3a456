#include "command/base/platform.h"

#include <sys/prctl.h>
#include <unistd.h>

const char ls_preload_variable[] = "LD_PRELOAD";
/* The loader splits at the first two and expands names after the third. */
const char ls_preload_specials[] = " :$";
const char ls_runtime_file_name[] = "libleakscan.so.1";

const char *ls_own_executable(struct ls_arena *arena)
{
    char path[LS_PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    if (length <= 0 || (size_t)length == sizeof path)
        return NULL;
    return ls_arena_text(arena, path, (size_t)length);
}

bool ls_signal_is_from_system(const siginfo_t *signal)
{
    return signal->si_code == SI_KERNEL;
}

void ls_end_with_parent(pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        (void)raise(SIGKILL);
}
