#include "runtime/host/runtime.h"

#include <errno.h>
#include <pthread.h>

#include "hook_support.h"
#include "runtime/check/check.h"
#include "runtime/explain/explain.h"
#include "runtime/host/platform.h"
#include "runtime/life/run_news.h"
#include "runtime/live/live.h"
#include "runtime/options/settings.h"
#include "runtime/output/standard_error.h"
#include "runtime/profile/profile.h"
#include "runtime/record/roots.h"
#include "runtime/record/sampling.h"
#include "runtime/threads/thread.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/libc/threads.h"

/* The hook, and its caller, by which the loader's blocks are known. */
enum { FEWEST_FRAMES = 2 };

_Alignas(LS_CACHE_LINE) struct ls_runtime ls_runtime;

static atomic_bool forked_among_threads;

static void before_fork(void)
{
    forked_among_threads = ls_threads_are_several();
}

/* No lock is taken before a fork, where it could deadlock with the program's own handlers. The
 * child repairs what the other threads left instead. */
static void in_child(void)
{
    ls_locks_adopt();
    /* The upper half is kept for the forks at which it must rise. */
    ls_runtime.generation += ls_runtime.generation < (forked_among_threads ? UINT8_MAX : INT8_MAX);
    /* In a suite a child answers only for its own blocks. */
    if (forked_among_threads || ls_settings.in_suite)
        ls_runtime.oldest_judged = ls_runtime.generation;
    /* Another thread may have held its locks, or the loader's. */
    ls_runtime.use_libunwind &= !forked_among_threads;
    ls_threads_after_fork();
    ls_check_after_fork();
    ls_roots_after_fork();
    ls_profile_after_fork();
    ls_sampling_after_fork();
    ls_standard_error_after_fork();
}

static void say(const char *before, const char *name, const char *after)
{
    char line[160];
    ls_write_all(2, line, ls_format(line, sizeof line, "leakscan: %s%s%s\n", before, name, after));
}

static enum ls_mode start(void)
{
    ls_platform_bind();
    char *const *arguments;
    char *const *environment;
    ls_platform_vectors(&arguments, &environment);
    const char *rival = ls_platform_rival();
    if (rival) {
        if (!ls_environment_is_suites(environment))
            say("standing aside, because ", rival, " is checking this process");
        return LS_STANDING_ASIDE;
    }
    ls_error obstacle = ls_platform_obstacle();
    if (obstacle) {
        ls_settings_load(arguments, environment, NULL);
        /* A run names the processes that start and give no verdict. */
        ls_tell_run_start();
        if (ls_settings.check_at_exit && !ls_settings.run_address)
            say("this program is not checked, because ", obstacle, "");
        return LS_STANDING_ASIDE;
    }
    ls_threads_initialize();
    ls_locks_adopt();
    ls_standard_error_note();
    ls_settings_load(arguments, environment, ls_program_options());
    if (!ls_tell_run_start())
        return LS_STANDING_ASIDE;

    const struct ls_options *options = &ls_settings.options;
    ls_memory_fail_request(options->fail_memory_request);
    ls_runtime.max_frames = (uint32_t)ls_max(options->malloc_context_size, FEWEST_FRAMES);
    if (ls_settings.in_suite)
        ls_explain_start(environment);
    ls_runtime.profile = options->profile || ls_explaining;
    if (options->profile)
        ls_profile_start();
    ls_error refusal = ls_sampling_start((uint32_t)options->sample);
    if (refusal)
        say("warning: sample is ignored, because ", refusal, "");
    ls_platform_start();
    pthread_atfork(before_fork, NULL, in_child);
    return LS_RECORDING;
}

static void set_mode(void *unused)
{
    (void)unused;
    ls_runtime.mode = start();
}

/* The start takes more stack than the loader does, and so perhaps more than the limit allows. It
 * may wait for a file, so it cannot use a side stack, which holds signals back. */
static void start_on_own_stack(void)
{
    enum { STACK_SIZE = 256 << 10 };
    char *stack = ls_system_map(STACK_SIZE, false);
    if (!stack) {
        set_mode(NULL);
        return;
    }
    ls_call_on_stack(set_mode, NULL, stack + STACK_SIZE);
    ls_system_unmap(stack, STACK_SIZE);
}

bool ls_start(void)
{
    if (ls_runtime.mode == LS_NOT_STARTED && !ls_is_too_early()) {
        int saved = errno;
        ls_runtime.mode = LS_STARTING;
        start_on_own_stack();
        errno = saved;
    }
    return ls_runtime.mode == LS_RECORDING;
}

void ls_start_services(void)
{
    if (!ls_start())
        return;
    int saved = errno;
    if (ls_settings.first_pid_variable)
        ls_platform_export(ls_settings.first_pid_variable);
    if (ls_settings.options.unwinder) {
        ls_runtime.use_libunwind = ls_libunwind_load();
        if (!ls_runtime.use_libunwind)
            say("warning: cannot load ", "libunwind", ", so the fast unwinder is used");
    }
    if (ls_settings.check_on_signal)
        ls_platform_watch_signals();
    ls_live_start();
    errno = saved;
}
