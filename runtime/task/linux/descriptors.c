#include "runtime/task/linux/descriptors.h"

#include <sys/resource.h>

#include "scanner/base/linux/proc_root.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/proc.h"
#include "scanner/os/linux/sandbox.h"

enum { MOST_TO_CLOSE_SINGLY = 65536 };

static unsigned table_size(void)
{
    char status[1024];
    struct rlimit limit = {0};
    ls_proc_read(status, sizeof status, "/proc/thread-self/status");
    ls_syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    return (unsigned)ls_proc_figure(status,
                                    "FDSize:", ls_min(limit.rlim_cur, MOST_TO_CLOSE_SINGLY));
}

/* Of the descriptors from `start` up to, but without, `end`. */
static void close_between(bool at_once, unsigned start, unsigned end)
{
    if (start >= end || (at_once && ls_syscall(SYS_close_range, start, end - 1, 0) == 0))
        return;
    for (end = (unsigned)ls_min(end, table_size()); start < end; start++)
        ls_system_close((int)start);
}

void ls_close_all_but(int kept)
{
    /* As unsigned numbers, those that are not there come last. */
    unsigned proc = (unsigned)ls_kept_proc();
    unsigned first = (unsigned)ls_min((unsigned)kept, proc),
             second = (unsigned)ls_max((unsigned)kept, proc);
    bool at_once = ls_call_is_survivable(SYS_close_range, -1);
    close_between(at_once, 0, first);
    if (first != ~0U)
        close_between(at_once, first + 1, second);
    if (second != ~0U)
        close_between(at_once, second + 1, ~0U);
}
