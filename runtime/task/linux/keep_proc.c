#include "runtime/task/linux/keep_proc.h"

#include <fcntl.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/sandbox.h"

enum { CLONE_TREE = 1 }; /* For open_tree(), from Linux 5.2. */

/* From the root of a detached mount, ".." leads nowhere. From /proc itself it leads out of the
 * chroot, which matters only if the program can use the descriptor. Dropping a mount would also
 * hold up the exit of each forked child. */
void ls_open_proc_for_later(enum ls_descriptor_table table)
{
    if (ls_kept_proc() >= 0)
        return;
    int fd = table == LS_PROGRAMS_TABLE && ls_call_is_survivable(SYS_open_tree, -1)
                 ? (int)ls_syscall(SYS_open_tree, AT_FDCWD, "/proc", CLONE_TREE | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        fd = ls_system_open("/proc", O_PATH, 0);
    if (fd < 0)
        return;
    ls_keep_proc(table, ls_system_spare_descriptor(fd));
    ls_system_close(fd);
}
