#include "command/launch/environment.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command/base/paths.h"

static const char *const option_variables[] = {"LSAN_OPTIONS", LS_OPTIONS_VARIABLE};

ls_error ls_append_option(const char **options, const char *key, const char *value,
                          struct ls_arena *arena)
{
    const char *quote = "";
    if (strpbrk(value, " ,:\t\r\n#") || *value == '"' || *value == '\'')
        quote = strchr(value, '"') ? "'" : "\"";
    if (*quote && strchr(value, *quote))
        return ls_arena_format(
            arena, "%s: " LS_OPTIONS_VARIABLE " cannot hold both kinds of quote in one value: %s",
            key, value);
    const char *before = *options ? *options : "";
    *options = ls_arena_format(arena, "%s%s%s=%s%s%s", before, *before ? ":" : "", key, quote,
                               value, quote);
    return NULL;
}

/* Paths stay as they are written. */
static void parse_variable(struct ls_options *options, const char *name, int warnings_fd,
                           struct ls_arena *arena)
{
    struct ls_output warnings;
    ls_output_to_fd(&warnings, warnings_fd);
    ls_options_parse(options, getenv(name),
                     (struct ls_option_source){
                         .name = name, .directory = "", .arena = arena, .warnings = &warnings});
    ls_output_flush(&warnings);
}

struct ls_options ls_environment_options(int warnings_fd, struct ls_arena *arena)
{
    struct ls_options options;
    ls_options_reset(&options);
    for (size_t at = 0; at < LS_COUNT_OF(option_variables); at++)
        parse_variable(&options, option_variables[at], warnings_fd, arena);
    return options;
}

bool ls_checks_are_off(struct ls_arena *arena)
{
    struct ls_options options = ls_environment_options(-1, arena);
    const char *report = getenv("LEAKSCAN_REPORT");
    bool reports = true;
    if (report)
        ls_parse_flag(report, &reports);
    return !reports || !options.detect_leaks ||
           (options.given.leak_check_at_exit && !options.leak_check_at_exit);
}

static ls_error set(const char *name, const char *value)
{
    return setenv(name, value, true) == 0 ? NULL : ls_error_from(errno);
}

static ls_error anchor_paths_in(const char *name, struct ls_arena *arena)
{
    struct ls_options options;
    ls_options_reset(&options);
    parse_variable(&options, name, -1, arena);
    bool logs_to_stream =
        !strcmp(options.log_path, "stderr") || !strcmp(options.log_path, "stdout");
    /* Suppressions that are not found here may be meant to lie beside each program. */
    const char *paths[][2] = {
        {"log_path", logs_to_stream ? "" : options.log_path},
        {"suppressions", access(options.suppressions, F_OK) ? "" : options.suppressions},
        {"save", options.save},
        {"baseline", options.baseline},
        {"snapshot_prefix", options.snapshot_prefix}};
    const char *given = getenv(name), *text = given;
    for (size_t at = 0; at < LS_COUNT_OF(paths); at++) {
        const char *path = paths[at][1];
        /* One that cannot be spelled in full stays relative. */
        if (*path && *path != '/' && !ls_make_absolute(&path, arena))
            ls_append_option(&text, paths[at][0], path, arena);
    }
    return text == given ? NULL : set(name, text);
}

ls_error ls_anchor_option_paths(struct ls_arena *arena)
{
    ls_error error = NULL;
    for (size_t at = 0; !error && at < LS_COUNT_OF(option_variables); at++)
        error = anchor_paths_in(option_variables[at], arena);
    return error;
}

ls_error ls_ask_for_plain_malloc(struct ls_arena *arena)
{
    const char *glib = getenv("G_DEBUG"), *python = getenv("PYTHONMALLOC");
    const char *const settings[][2] = {
        {"G_SLICE", "always-malloc"},
        /* GLib then clears the slots that its containers have given up. */
        {"G_DEBUG", glib && *glib ? ls_arena_format(arena, "%s,gc-friendly", glib) : "gc-friendly"},
        {"PYTHONMALLOC", python && strstr(python, "debug") ? "malloc_debug" : "malloc"},
        {"GLIBCXX_FORCE_NEW", "1"},
        {"USE_ZEND_ALLOC", "0"},
        {"NSS_DISABLE_ARENA_FREE_LIST", "1"},
        {"ARROW_DEFAULT_MEMORY_POOL", "system"},
    };
    ls_error error = NULL;
    for (size_t at = 0; !error && at < LS_COUNT_OF(settings); at++)
        error = set(settings[at][0], settings[at][1]);
    return error;
}
