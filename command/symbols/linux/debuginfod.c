/* elfutils' client brings curl and some thirty other libraries. It is loaded only when it is
 * needed, as libdw loads it, so that the command starts quickly and runs where it is not installed.
 */
#include "command/symbols/linux/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/symbols/debug_info.h"
#include "scanner/base/system.h"

#define CLIENT_LIBRARY "libdebuginfod.so.1"

enum { SECONDS_FOR_ALL = 120 };

struct client;
typedef int progress_fn(struct client *, long done, long whole);

static struct {
    bool allowed;
    struct client *client;
    int (*find_debuginfo)(struct client *, const char *build_id, int zero_for_hex, char **path);
    const char *(*get_url)(struct client *);
    double seconds_spent;
} downloads;

static struct transfer {
    const char *name;
    uint64_t start;
    bool announced;
} transfer;

void ls_allow_downloads(void)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    downloads.allowed = urls && urls[strspn(urls, " ")];
}

static double transfer_seconds(void)
{
    return (double)(ls_system_monotonic_ns() - transfer.start) / 1e9;
}

/* The client calls this at least once a second. */
static int on_progress(struct client *client, long done, long whole)
{
    bool answered = downloads.get_url(client);
    if (!transfer.announced && (answered || transfer_seconds() >= 1)) {
        ls_say("downloading debug information for %s", transfer.name);
        transfer.announced = true;
    }
    if (answered && whole > 0 && ls_wants_color(STDERR_FILENO))
        fprintf(stderr, "\r  %ld of %ld KiB\033[K", done >> 10, whole >> 10);
    return 0;
}

static bool start_client(void)
{
    void *library = dlopen(CLIENT_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return false;
    struct client *(*begin)(void) = dlsym(library, "debuginfod_begin");
    void (*set_progress)(struct client *, progress_fn *) =
        dlsym(library, "debuginfod_set_progressfn");
    downloads.find_debuginfo = dlsym(library, "debuginfod_find_debuginfo");
    downloads.get_url = dlsym(library, "debuginfod_get_url");
    if (begin && set_progress && downloads.find_debuginfo && downloads.get_url)
        downloads.client = begin();
    if (downloads.client)
        set_progress(downloads.client, on_progress);
    return downloads.client;
}

/* The client takes its limits only from the environment, and by default waits for minutes. To stop
 * it from on_progress() instead would make version 0.188 remember the file as missing. */
static int find_within_limits(const char *build_id, char **path)
{
    char seconds_left[16];
    ls_format(seconds_left, sizeof seconds_left, "%d",
              downloads.seconds_spent < SECONDS_FOR_ALL - 1
                  ? SECONDS_FOR_ALL - (int)downloads.seconds_spent
                  : 1);
    struct {
        const char *variable, *value;
        bool is_ours;
    } limits[] = {{"DEBUGINFOD_TIMEOUT", "10", false},
                  {"DEBUGINFOD_RETRY_LIMIT", "0", false},
                  {"DEBUGINFOD_MAXTIME", seconds_left, false}};
    for (size_t i = 0; i < LS_COUNT_OF(limits); i++)
        limits[i].is_ours =
            !getenv(limits[i].variable) && !setenv(limits[i].variable, limits[i].value, false);
    int fd = downloads.find_debuginfo(downloads.client, build_id, 0, path);
    /* A program that the command starts later must not inherit them. */
    for (size_t i = 0; i < LS_COUNT_OF(limits); i++)
        if (limits[i].is_ours)
            unsetenv(limits[i].variable);
    return fd;
}

/* A server that has failed once would most likely fail for every other module. */
static void give_up_after(int error)
{
    ls_say("debuginfod failed for %s, and is not asked again: %s", transfer.name,
           error == ETIME ? "it took too long; see DEBUGINFOD_TIMEOUT and DEBUGINFOD_MAXTIME"
                          : strerror(error));
    downloads.allowed = false;
}

const char *ls_download_debug_file(const char *build_id, const char *name, struct ls_arena *arena)
{
    if (downloads.allowed && !downloads.client && !start_client()) {
        ls_say("DEBUGINFOD_URLS is not used: it needs " CLIENT_LIBRARY ", from the package "
               "libdebuginfod1 or elfutils-debuginfod-client");
        downloads.allowed = false;
    }
    if (!downloads.allowed)
        return NULL;
    transfer = (struct transfer){.name = name, .start = ls_system_monotonic_ns()};
    char *cached = NULL;
    int fd = find_within_limits(build_id, &cached);
    downloads.seconds_spent += transfer_seconds();
    if (transfer.announced && ls_wants_color(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    if (fd < 0) {
        if (fd != -ENOENT && fd != -EFBIG)
            give_up_after(-fd);
        return NULL;
    }
    close(fd);
    const char *path = ls_arena_text(arena, cached, strlen(cached));
    free(cached);
    return path;
}
