#include "scanner/base/linux/proc_root.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"

static struct {
    atomic_int fd_plus_one;
    struct ls_file_status status;
} kept[LS_DESCRIPTOR_TABLES];

void ls_keep_proc(enum ls_descriptor_table table, int fd)
{
    if (fd >= 0 && ls_system_status(fd, &kept[table].status) == 0)
        kept[table].fd_plus_one = fd + 1;
}

/* The program may have closed it, and used the number again. */
int ls_kept_proc(void)
{
    for (size_t i = 0; i < LS_DESCRIPTOR_TABLES; i++) {
        int fd = kept[i].fd_plus_one - 1;
        struct ls_file_status status;
        if (fd >= 0 && ls_system_status(fd, &status) == 0 &&
            status.device == kept[i].status.device && status.inode == kept[i].status.inode)
            return fd;
    }
    return -1;
}

int ls_open_in_kept_proc(const char *path, int flags)
{
    static const char prefix[] = "/proc/";
    int proc = strncmp(path, prefix, sizeof prefix - 1) ? -1 : ls_kept_proc();
    return proc < 0 ? -ENOENT : (int)ls_syscall(SYS_openat, proc, path + sizeof prefix - 1, flags);
}
