#include "runtime/live/series.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "runtime/check/check.h"
#include "runtime/live/live.h"
#include "runtime/options/settings.h"
#include "runtime/task/service.h"
#include "scanner/base/system.h"

#define NS_PER_MS 1000000ULL

static const char *prefix;
static atomic_bool signalled;
static uint64_t due_ns;
static unsigned saved_count;
static bool has_warned;

static void note_signal(int number)
{
    (void)number;
    signalled = true;
    ls_service_wake();
}

static int signal_number(const char *text)
{
    if (strspn(text, "0123456789") != strlen(text) || strlen(text) > 2)
        return ls_signal_by_name(text);
    return text[1] ? (text[0] - '0') * 10 + text[1] - '0' : text[0] - '0';
}

static bool catch_signal(const char *name)
{
    int number = signal_number(name);
    /* A handler that returned from one of these would meet the fault again, for ever. */
    bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART | SA_ONSTACK};
    if (!is_fault && number && sigaction(number, &action, NULL) == 0)
        return true;
    ls_live_warn("bad value '%s' for snapshot_signal, which takes a signal such as USR2", name);
    return false;
}

bool ls_series_configure(void)
{
    static struct ls_arena arena;
    const struct ls_options *options = &ls_settings.options;
    bool on_signal = *options->snapshot_signal && catch_signal(options->snapshot_signal);
    if (!on_signal && !options->snapshot_every)
        return false;
    prefix = *options->snapshot_prefix
                 ? options->snapshot_prefix
                 : ls_absolute_path(&arena, ls_settings.directory, "leakscan");
    return true;
}

/* Counted from the end of a save, so that slow checks never run back to back. */
static void set_timer(void)
{
    uint64_t every_ms = ls_settings.options.snapshot_every * 1000ULL;
    due_ns = every_ms ? ls_system_monotonic_ns() + every_ms * NS_PER_MS : UINT64_MAX;
}

void ls_series_restart(void)
{
    signalled = false;
    saved_count = 0;
    set_timer();
}

int ls_series_due_in_ms(void)
{
    uint64_t now = ls_system_monotonic_ns();
    return due_ns > now ? (int)ls_min((due_ns - now) / NS_PER_MS + 1, INT32_MAX) : 0;
}

/* The check expands %p, so the name of a file to delete must be expanded alike. */
static void name_file(char *path, size_t size, unsigned number)
{
    size_t length = 0;
    const char *rest = prefix;
    for (const char *mark; length < size && (mark = strstr(rest, "%p")); rest = mark + 2)
        length += ls_format(path + length, size - length, "%.*s%d", (int)(mark - rest), rest,
                            ls_system_pid());
    if (length < size)
        ls_format(path + length, size - length, "%s.%d.%06u.json", rest, ls_system_pid(), number);
}

static void save(void)
{
    /* A name that is cut at this length is still too long for the system. */
    char path[LS_PATH_MAX + 1];
    name_file(path, sizeof path, saved_count + 1);
    struct ls_check_outcome outcome = ls_check(
        &(struct ls_check_request){.caller = LS_CALLER(), .save_path = path, .snapshot_fd = -1});
    struct ls_file_status status;
    if (outcome.skipped)
        return;
    if (outcome.save_error || ls_system_path_status(path, &status) != 0) {
        if (!has_warned)
            ls_live_warn("cannot write %s: %s", path,
                         outcome.save_error ? outcome.save_error : "the check failed");
        has_warned = true;
        return;
    }
    has_warned = false;
    unsigned keep = ls_settings.options.snapshot_keep;
    if (++saved_count > keep && keep) {
        name_file(path, sizeof path, saved_count - keep);
        ls_system_unlink(path);
    }
}

void ls_series_save_if_due(void)
{
    bool is_time = ls_system_monotonic_ns() >= due_ns;
    if (atomic_exchange(&signalled, false) || is_time)
        save();
    if (is_time)
        set_timer();
}
