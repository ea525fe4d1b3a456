#include <unistd.h>

#include "hook_support.h"
#include "runtime/host/runtime.h"
#include "runtime/options/settings.h"
#include "runtime/task/linux/keep_proc.h"

LS_HOOK_EXPORT int chroot(const char *path)
{
    if (ls_start() && ls_settings.options.detect_leaks && ls_settings.options.keep_proc)
        ls_open_proc_for_later(LS_PROGRAMS_TABLE);
    return LS_NEXT(chroot)(path);
}
