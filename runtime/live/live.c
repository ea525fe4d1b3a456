#include "runtime/live/live.h"

#include <errno.h>
#include <pthread.h>

#include "runtime/check/standard_error.h"
#include "runtime/live/callers.h"
#include "runtime/live/series.h"
#include "runtime/options/settings.h"
#include "runtime/record/record.h"
#include "runtime/task/service.h"
#include "scanner/base/system.h"
#include "scanner/os/threads.h"

void ls_live_warn(const char *format, ...)
{
    char cause[LS_PATH_MAX], line[LS_PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    ls_vformat(cause, sizeof cause, format, arguments);
    va_end(arguments);
    size_t length = ls_format(line, sizeof line, "leakscan: warning: %s\n", cause);
    bool borrows = ls_thread_id() == ls_service_thread();
    int fd = borrows ? ls_service_borrow(2) : 2;
    if (ls_is_standard_error(fd) && ls_system_await_writable(fd, 0) > 0)
        ls_write_all(fd, line, ls_min(length, sizeof line - 1));
    if (borrows && fd >= 0)
        ls_system_close(fd);
}

static ls_error prepare(void)
{
    ls_series_restart();
    return ls_settings.options.listen ? ls_callers_open() : NULL;
}

static void step(void)
{
    int descriptors[LS_SERVICE_MOST_DESCRIPTORS];
    bool listens = ls_settings.options.listen;
    ls_service_wait(descriptors, listens ? ls_callers_list(descriptors) : 0, ls_series_due_in_ms());
    if (listens)
        ls_callers_serve();
    ls_series_save_if_due();
}

static void start_thread(void)
{
    ls_error error = ls_service_start(prepare, step);
    if (error)
        ls_live_warn("process %d cannot make live checks: %s", ls_system_pid(), error);
}

static void in_child(void)
{
    int saved = errno;
    start_thread();
    errno = saved;
}

void ls_live_start(void)
{
    bool saves = ls_series_configure();
    if (!saves && !ls_settings.options.listen)
        return;
    struct ls_call call = LS_ENTER(LS_HOOK_COUNT);
    if (!call.thread)
        return;
    /* What the C library allocates for the thread is no part of the program's heap. */
    call.thread->in_library = true;
    start_thread();
    /* The allocator has been used by now, so in a child its own handler will have run first. */
    pthread_atfork(NULL, NULL, in_child);
    call.thread->in_library = false;
    ls_leave(call);
}
