#include "command/outside/linux/trace/permission.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scanner/os/linux/proc.h"

enum { YAMA_FORBIDS_ALL = 3, CAN_TRACE_ANY = 1 << 19 };

static uint64_t own_capabilities(const struct ls_captive *captive)
{
    const char *at = strstr(ls_captive_file(captive, getpid(), "status"), "CapEff:");
    if (!at)
        return 0;
    at += strlen("CapEff:");
    return ls_proc_number(&at, 16);
}

ls_error ls_why_not_traceable(const struct ls_captive *captive, pid_t id, int error)
{
    static const char grant[] =
        "run leakscan as root or give it CAP_SYS_PTRACE (in Docker: --cap-add SYS_PTRACE)";
    struct ls_arena *arena = captive->arena;
    if (error != EPERM && error != EACCES)
        return error == ESRCH || error == ENOENT ? "it has ended" : strerror(error);
    const char *status = ls_captive_file(captive, id, "status");
    int tracer = (int)ls_proc_figure(status, "TracerPid:", 0);
    if (tracer)
        return ls_arena_format(arena, "it is already traced by process %d, such as a debugger",
                               tracer);
    char text[8] = "";
    const char *at = text;
    ls_proc_read(text, sizeof text, "/proc/sys/kernel/yama/ptrace_scope");
    uint64_t scope = ls_proc_number(&at, 10);
    if (scope >= YAMA_FORBIDS_ALL)
        return "kernel.yama.ptrace_scope is 3, which forbids all tracing; inspect a core instead";
    if (own_capabilities(captive) & CAN_TRACE_ANY)
        return "tracing it is not permitted; a security module or seccomp filter must allow ptrace";
    if (ls_proc_figure(status, "Uid:", 0) != geteuid())
        return ls_arena_format(arena, "it belongs to another user; %s", grant);
    struct stat memory;
    if (stat(ls_arena_format(arena, "/proc/%d/mem", id), &memory) == 0 &&
        memory.st_uid != geteuid())
        return ls_arena_format(arena, "it is not dumpable, as after a change of user; %s", grant);
    return ls_arena_format(arena, "tracing it is not permitted; %s%s", grant,
                           scope ? ", or set kernel.yama.ptrace_scope to 0" : "");
}
