/* The ways in which a process ends. */
#include <stdlib.h>
#include <unistd.h>

#include "hook_support.h"
#include "leakscan.h"
#include "runtime/life/exit.h"
#include "runtime/options/settings.h"
#include "runtime/record/record.h"
#include "scanner/base/system.h"
#include "scanner/libc/glibc/streams.h"
#include "scanner/libc/glibc/symbols.h"

int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
int __cxa_at_quick_exit(void (*handler)(void), void *module);

/* So many threads can be between taking a handler and putting it back. */
enum { LAST_HANDLERS = 8 };

static int quick_status;
static bool handlers_are_last, had_early_handler;

static uintptr_t in_libc(const char *name)
{
    return (uintptr_t)ls_find_in(ls_libc_link_map(), name).address;
}

static void add_handler(void (*handler)(int status, void *unused))
{
    ((__typeof__(&on_exit))in_libc("on_exit"))(handler, NULL);
}

void ls_exit_at_once(int status)
{
    ((__typeof__(&_exit))in_libc("_exit"))(status);
    __builtin_unreachable();
}

/* Calling exit again runs what is left of it, flushes the streams and takes the new status. */
static void at_exit(int status, void *unused)
{
    (void)unused;
    struct ls_caller caller = {.function = in_libc("exit")};
    int verdict = ls_last_check(status, caller, LS_AMONG_HANDLERS);
    if (verdict != status)
        exit(verdict);
}

/* Does what is left of exit itself, so that the list of handlers never runs out: another thread
 * that exits, or the parent of a child of vfork, would find it empty and end with no verdict. */
static void finish_exit(int status, void *unused)
{
    (void)unused;
    add_handler(finish_exit);
    ls_flush_streams_at_exit(leakscan_ignore);
    status = ls_last_check(status, (struct ls_caller){.function = in_libc("exit")}, LS_AT_THE_END);
    ls_exit_at_once(status);
}

static void at_quick_exit_last(void)
{
    struct ls_caller caller = {.function = in_libc("quick_exit")};
    int verdict =
        ls_last_check(quick_status, caller, handlers_are_last ? LS_AT_THE_END : LS_AMONG_HANDLERS);
    if (verdict != quick_status)
        ls_exit_at_once(verdict);
}

/* Handlers run in reverse, so these must be registered before any other. */
void ls_await_exit(void)
{
    /* If leakscan was loaded after the C library, others may have been registered unseen. */
    handlers_are_last = ls_find_next("__cxa_atexit").address && !had_early_handler;
    if (ls_settings.check_at_exit && handlers_are_last) {
        for (int i = 0; i < LAST_HANDLERS; i++)
            add_handler(finish_exit);
    } else {
        add_handler(at_exit);
    }
    ((__typeof__(&__cxa_at_quick_exit))in_libc("__cxa_at_quick_exit"))(at_quick_exit_last, NULL);
}

/* A library that is initialised before leakscan must not get ahead of it. */
static void before_registering(void)
{
    ls_start();
    if (ls_runtime.mode == LS_NOT_STARTED)
        had_early_handler = true;
}

LS_HOOK_OF_GLIBCS(int, on_exit, void (*handler)(int, void *), void *argument)
{
    before_registering();
    return LS_NEXT(on_exit)(handler, argument);
}

LS_HOOK_EXPORT int __cxa_atexit(void (*handler)(void *), void *argument, void *module)
{
    before_registering();
    return LS_NEXT(__cxa_atexit)(handler, argument, module);
}

LS_HOOK_EXPORT int __cxa_at_quick_exit(void (*handler)(void), void *module)
{
    before_registering();
    return LS_NEXT(__cxa_at_quick_exit)(handler, module);
}

LS_HOOK_EXPORT void quick_exit(int status)
{
    quick_status = status;
    LS_NEXT(quick_exit)(status);
    __builtin_unreachable();
}

/* Shells end this way. */
__attribute__((noreturn)) static void hook_exit(int status)
{
    if (ls_checks_at_bare_exit())
        status = ls_last_check(status, LS_CALLER(), LS_AT_THE_END);
    LS_NEXT(_exit)(status);
    __builtin_unreachable();
}

LS_HOOK_EXPORT void _exit(int status) __attribute__((alias("hook_exit")));
LS_HOOK_EXPORT void _Exit(int status) __attribute__((alias("hook_exit")));
