/* The ways in which a process ends. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "hook_support.h"
#include "leakscan.h"
#include "runtime/life/exit.h"
#include "runtime/options/settings.h"
#include "runtime/record/record.h"
#include "scanner/base/system.h"
#include "scanner/libc/glibc/symbols.h"

int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
int __cxa_at_quick_exit(void (*handler)(void), void *module);

/* So many threads can be between taking a handler and putting it back. */
enum { LAST_HANDLERS = 8 };

static int quick_status;
static bool handlers_are_last;

static uintptr_t in_libc(const char *name)
{
    return (uintptr_t)ls_find_in(ls_libc_link_map(), name).address;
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

/* The flush at exit makes each stream forget its buffer. glibc keeps those of its own in a spare
 * field, which does as well for those that came from setvbuf. */
static void flush_streams(void)
{
    /* In glibc this is the very function with which exit flushes the streams. */
    __typeof__(&fcloseall) flush = (void *)in_libc("fcloseall");
    void (*lock)(void) = (void *)in_libc("_IO_list_lock");
    void (*unlock)(void *) = (void *)in_libc("_IO_list_unlock");
    FILE *(*first)(void) = (void *)in_libc("_IO_iter_begin");
    if (!lock || !unlock || !first) {
        flush();
        return;
    }
    lock();
    pthread_cleanup_push(unlock, NULL);
    for (FILE *stream = first(); stream; stream = stream->_chain)
        if (stream->_IO_buf_base && stream->_IO_buf_base != stream->_shortbuf)
            stream->_freeres_buf = stream->_IO_buf_base;
    flush();
    /* Another thread may yet close a stream, which then does not free that buffer. */
    for (FILE *stream = first(); stream; stream = stream->_chain)
        leakscan_ignore(stream->_freeres_buf);
    pthread_cleanup_pop(true);
}

/* Does what is left of exit itself, so that the list of handlers never runs out: another thread
 * that exits, or the parent of a child of vfork, would find it empty and end with no verdict. */
static void finish_exit(int status, void *unused)
{
    LS_NEXT(on_exit)(finish_exit, unused);
    flush_streams();
    status = ls_last_check(status, (struct ls_caller){.function = in_libc("exit")}, LS_AT_THE_END);
    ((__typeof__(&_exit))in_libc("_exit"))(status);
}

static void at_quick_exit_last(void)
{
    struct ls_caller caller = {.function = in_libc("quick_exit")};
    int verdict =
        ls_last_check(quick_status, caller, handlers_are_last ? LS_AT_THE_END : LS_AMONG_HANDLERS);
    if (verdict != quick_status)
        _exit(verdict);
}

/* Handlers run in reverse, so these must be registered before any other. */
void ls_await_exit(void)
{
    /* If leakscan was loaded after the C library, others may have been registered unseen. */
    handlers_are_last = ls_find_next("__cxa_atexit").address;
    if (ls_settings.check_at_exit && handlers_are_last) {
        for (int i = 0; i < LAST_HANDLERS; i++)
            LS_NEXT(on_exit)(finish_exit, NULL);
    } else {
        LS_NEXT(on_exit)(at_exit, NULL);
    }
    LS_NEXT(__cxa_at_quick_exit)(at_quick_exit_last, NULL);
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

LS_HOOK_EXPORT int __cxa_at_quick_exit(void (*handler)(void), void *module)
{
    ls_start();
    return LS_NEXT(__cxa_at_quick_exit)(handler, module);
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
        status = ls_last_check(status, LS_CALLER(), LS_AT_THE_END);
    LS_NEXT(_exit)(status);
    __builtin_unreachable();
}

LS_HOOK_EXPORT void _exit(int status) __attribute__((alias("hook_exit")));
LS_HOOK_EXPORT void _Exit(int status) __attribute__((alias("hook_exit")));
