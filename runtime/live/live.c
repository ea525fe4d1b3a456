#include "runtime/live/live.h"

#include <errno.h>
#include <pthread.h>

#include "runtime/live/callers.h"
#include "runtime/live/series.h"
#include "runtime/options/settings.h"
#include "runtime/output/standard_error.h"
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

static atomic_bool listens, saves;
static bool is_open; /* The service thread's own. */

static ls_error open_if_wanted(void)
{
    ls_error error = listens ? ls_callers_open() : NULL;
    listens = is_open = listens && !error;
    return error;
}

static ls_error prepare(void)
{
    ls_series_restart();
    return open_if_wanted();
}

static void step(void)
{
    int descriptors[LS_SERVICE_MOST_DESCRIPTORS];
    ls_service_wait(descriptors, is_open ? ls_callers_list(descriptors) : 0,
                    saves ? ls_series_due_in_ms() : INT32_MAX);
    if (is_open && !listens) {
        ls_callers_close();
        is_open = false;
    } else if (is_open) {
        ls_callers_serve();
    } else if (listens) {
        open_if_wanted();
    }
    if (saves)
        ls_series_save_if_due();
    else if (!is_open && !listens)
        ls_service_end();
}

static void warn_of(ls_error error)
{
    if (error)
        ls_live_warn("process %d cannot make live checks: %s", ls_system_pid(), error);
}

static void in_child(void)
{
    int saved = errno;
    if (listens || saves)
        warn_of(ls_service_start(prepare, step));
    errno = saved;
}

static ls_error start_thread(void)
{
    static bool follows_forks;
    struct ls_call call = LS_ENTER(LS_HOOK_COUNT);
    if (!call.thread)
        return "leakscan is not recording";
    /* What the C library allocates for the thread is no part of the program's heap. */
    call.thread->in_library = true;
    ls_error error = ls_service_start(prepare, step);
    /* The allocator has been used by now, so in a child its own handler will have run first. */
    if (!follows_forks)
        pthread_atfork(NULL, NULL, in_child);
    follows_forks = true;
    call.thread->in_library = false;
    ls_leave(call);
    return error;
}

void ls_live_start(void)
{
    saves = ls_series_configure();
    listens = ls_settings.options.listen;
    if (saves || listens)
        warn_of(start_thread());
}

ls_error ls_live_listen(void)
{
    listens = ls_settings.options.listen = true;
    ls_service_wake();
    return ls_service_thread() ? NULL : start_thread();
}

void ls_live_stop_listening(bool and_saving)
{
    saves = saves && !and_saving;
    listens = ls_settings.options.listen = false;
    ls_service_wake();
}

bool ls_live_is_ending(void)
{
    return ls_service_thread() && !listens && !saves;
}
