/* The ways in which a process ends. */
#include <stdlib.h>
#include <unistd.h>

#include "hook_support.h"
#include "runtime/exit.h"
#include "runtime/record.h"
#include "runtime/settings.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/symbols.h"
#include "scanner/os/threads.h"

int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
int __cxa_at_quick_exit(void (*handler)(void), void *module);

static int quick_status;
static __thread bool is_exiting __attribute__((tls_model("initial-exec")));

static uintptr_t in_libc(const char *name)
{
    return (uintptr_t)ls_find_in(ls_libc_link_map(), name).address;
}

/* Calling exit again runs what is left of it, flushes the streams and takes the new status. */
static void at_exit(int status, void *unused)
{
    /* Each handler runs once, so another thread that calls exit needs one of its own. */
    if (ls_last_check_is_due() && ls_threads_are_several() && !is_exiting)
        LS_NEXT(on_exit)(at_exit, unused);
    is_exiting = true;
    int verdict = ls_last_check(status, (struct ls_caller){.function = in_libc("exit")}, false);
    if (verdict != status)
        exit(verdict);
}

static void at_quick_exit_last(void)
{
    struct ls_caller caller = {.function = in_libc("quick_exit")};
    int verdict = ls_last_check(quick_status, caller, false);
    if (verdict != quick_status)
        _exit(verdict);
}

/* Handlers run in reverse, so these must be registered before any other. */
void ls_await_exit(void)
{
    LS_NEXT(on_exit)(at_exit, NULL);
    __cxa_at_quick_exit(at_quick_exit_last, NULL);
}

/* A library that is initialised before leakscan must not get ahead of it. */
LS_HOOK_EXPORT int on_exit(void (*handler)(int, void *), void *argument)
{
    ls_start();
    return LS_NEXT(on_exit)(handler, argument);
}

LS_HOOK_EXPORT int __cxa_atexit(void (*handler)(void *), void *argument, void *module)
{
    ls_start();
    return LS_NEXT(__cxa_atexit)(handler, argument, module);
}

LS_HOOK_EXPORT void quick_exit(int status)
{
    quick_status = status;
    LS_NEXT(quick_exit)(status);
    __builtin_unreachable();
}

/* Shells end this way. So do forked children, but for them it means "touch nothing". */
__attribute__((noreturn)) static void hook_exit(int status)
{
    if (ls_system_pid() == ls_settings.pid)
        status = ls_last_check(status, LS_CALLER(), false);
    LS_NEXT(_exit)(status);
    __builtin_unreachable();
}

LS_HOOK_EXPORT void _exit(int status) __attribute__((alias("hook_exit")));
LS_HOOK_EXPORT void _Exit(int status) __attribute__((alias("hook_exit")));
