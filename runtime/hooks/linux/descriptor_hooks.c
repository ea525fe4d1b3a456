/* The calls with which a program lets go of its standard error. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "hook_support.h"
#include "runtime/host/runtime.h"
#include "runtime/output/standard_error.h"
#include "scanner/libc/glibc/symbols.h"

static void note(int fd, bool replaced)
{
    int saved = errno;
    if (fd == STDERR_FILENO && ls_start())
        ls_standard_error_is_going(replaced,
                                   (uintptr_t)ls_find_in(ls_libc_link_map(), "exit").address);
    errno = saved;
}

static int descriptor_of(const FILE *stream)
{
    return stream ? stream->_fileno : -1;
}

LS_HOOK_EXPORT int close(int fd)
{
    note(fd, false);
    return LS_NEXT(close)(fd);
}

LS_HOOK_EXPORT int fclose(FILE *stream)
{
    note(descriptor_of(stream), false);
    return LS_NEXT(fclose)(stream);
}

LS_HOOK_EXPORT int dup2(int from, int to)
{
    note(to, true);
    return LS_NEXT(dup2)(from, to);
}

LS_HOOK_EXPORT int dup3(int from, int to, int flags)
{
    note(to, true);
    return LS_NEXT(dup3)(from, to, flags);
}

LS_HOOK_EXPORT FILE *freopen(const char *path, const char *mode, FILE *stream)
{
    note(descriptor_of(stream), true);
    return LS_NEXT(freopen)(path, mode, stream);
}

LS_HOOK_EXPORT FILE *freopen64(const char *path, const char *mode, FILE *stream)
{
    note(descriptor_of(stream), true);
    return LS_NEXT(freopen64)(path, mode, stream);
}
