#include "runtime/task/linux/namespaces.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <string.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"

enum { NAMESPACE_NAME = 32 };

/* NS_GET_PID_FROM_PIDNS, which older headers lack. */
#define TRANSLATE_PID_FROM_NAMESPACE _IOR(NSIO, 6, int)

static bool lacks_init(const char *namespace_path)
{
    int namespace = ls_system_open(namespace_path, O_RDONLY, 0);
    if (namespace < 0)
        return true;
    long init = ls_syscall(SYS_ioctl, namespace, TRANSLATE_PID_FROM_NAMESPACE, 1);
    ls_system_close(namespace);
    return init == -ESRCH;
}

bool ls_child_would_be_init(void)
{
    static const char path[] = "/proc/thread-self/ns/pid_for_children";
    char own[NAMESPACE_NAME] = {0};
    char for_child[NAMESPACE_NAME] = {0};
    struct ls_file_status status;
    long length = ls_syscall(SYS_readlinkat, AT_FDCWD, path, for_child, sizeof for_child);
    /* Older kernels give a namespace no name before it has an init. */
    if (length < 0)
        return length == -ENOENT && ls_system_path_status(path, &status) == 0;
    ls_syscall(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/ns/pid", own, sizeof own);
    return memcmp(own, for_child, sizeof own) != 0 && lacks_init(path);
}
