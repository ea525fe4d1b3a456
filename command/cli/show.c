#include "command/cli/show.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/base/destination.h"
#include "command/base/paths.h"
#include "command/cli/writers.h"
#include "command/formats/findings.h"
#include "command/load/load.h"
#include "command/narrow/narrow.h"
#include "command/symbols/debug_info.h"
#include "command/symbols/symbolize.h"
#include "command/symbols/variables.h"

const struct ls_flag ls_show_flags[] = {LS_SHOW_FLAGS, {0}};

void ls_show_more_help(struct ls_output *out)
{
    ls_write_text(out, "\nViews:\n");
    for (const struct ls_view *view = ls_views; view->name; view++)
        ls_help_row(out, view->name, view->summary);
    ls_write_text(out, "\nFormats:\n");
    for (const struct ls_format *format = ls_formats; format->name; format++)
        ls_help_row(out, format->name, format->summary);
    for (int profiled = 0; profiled <= 1; profiled++) {
        ls_write_text(out, profiled ? "\nMetrics that need --profile:\n" : "\nMetrics:\n");
        for (const struct ls_metric *metric = ls_metrics; metric->name; metric++)
            if (metric->needs_profile == profiled)
                ls_help_row(out, metric->name, metric->summary);
    }
}

/* Finds the row that a flag names, in a table whose rows begin with their names. */
static const void *choose(const struct ls_arguments *arguments, const char *flag,
                          const char *fallback, const void *table, size_t row_size, ls_error *error)
{
    const char *wanted = ls_flag_value(arguments, flag);
    const char *known = "";
    for (const char *row = table, *name; (name = *(const char *const *)row); row += row_size) {
        if (!strcmp(name, wanted ? wanted : fallback))
            return row;
        known = ls_arena_format(arguments->arena, "%s%s%s", known, *known ? ", " : "", name);
    }
    *error =
        ls_arena_format(arguments->arena, "unknown %s '%s'; choose from %s", flag, wanted, known);
    return NULL;
}

#define CHOOSE(arguments, flag, fallback, table, error) \
    choose(arguments, flag, fallback, table, sizeof((table)[0]), error)

static ls_error read_threshold(const struct ls_arguments *arguments, double *threshold)
{
    const char *text = ls_flag_value(arguments, "threshold");
    if (!text)
        return NULL;
    char *end;
    *threshold = strtod(text, &end);
    if (end != text && !end[*end == '%'] && *threshold >= 0 && *threshold <= 100)
        return NULL;
    return ls_arena_format(arguments->arena,
                           "--threshold takes a percentage from 0 to 100, not '%s'", text);
}

static ls_error check_color(const struct ls_arguments *arguments)
{
    const char *when = ls_flag_value(arguments, "color");
    if (!when || !strcmp(when, "auto") || !strcmp(when, "always") || !strcmp(when, "never"))
        return NULL;
    return ls_arena_format(arguments->arena, "--color takes auto, always or never, not '%s'", when);
}

static ls_error read_debug_folders(struct ls_show *show)
{
    struct ls_arena *arena = show->request.arena;
    struct ls_words folders = ls_flag_values(show->arguments, "debug-dir");
    /* A later run has no such folder, so names from it would never match. */
    show->debug_folders = show->format->write == ls_write_suppressions ? NULL : folders.items;
    if (show->format->write != ls_write_suppressions &&
        show->arguments->subcommand->downloads_names)
        ls_allow_downloads();
    LS_FOR_EACH (folder, &folders)
        if (access(ls_arena_format(arena, "%s/", *folder), X_OK) != 0)
            return ls_arena_format(arena, "--debug-dir %s: %s", *folder, strerror(errno));
    return NULL;
}

/* An absolute root stays as it is spelled: it may be a folder of the machine that built. */
static const char *source_root(const char *given, struct ls_arena *arena)
{
    char resolved[PATH_MAX];
    const char *root = given ? given : ".";
    if (*root != '/' && realpath(root, resolved))
        root = resolved;
    if (ls_make_absolute(&root, arena))
        return "/";
    size_t length = strlen(root);
    while (length > 1 && root[length - 1] == '/')
        length--;
    return ls_arena_text(arena, root, length);
}

static ls_error spare_inputs(const struct ls_arguments *arguments)
{
    const char *path = ls_flag_value(arguments, "output");
    struct stat output, input;
    if (!path || arguments->subcommand->takes_program || stat(path, &output) != 0 ||
        !S_ISREG(output.st_mode))
        return NULL;
    LS_FOR_EACH (operand, &arguments->operands)
        if (stat(*operand, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return ls_arena_format(arguments->arena, "-o %s would overwrite the snapshot", path);
    return NULL;
}

ls_error ls_show_prepare(struct ls_show *show, const struct ls_arguments *arguments)
{
    *show = (struct ls_show){.arguments = arguments,
                             .on_standard_error = arguments->subcommand->takes_program};
    ls_error error = NULL;
    struct ls_request *request = &show->request;
    *request = (struct ls_request){
        .arena = arguments->arena,
        .view = CHOOSE(arguments, "view", ls_views->name, ls_views, &error),
        .metric = CHOOSE(arguments, "metric", LS_DEFAULT_METRIC, ls_metrics, &error),
        .metric_was_chosen = ls_flag_value(arguments, "metric") != NULL,
        .alloc_fns = ls_flag_values(arguments, "alloc-fn"),
        .fold = ls_flag_value(arguments, "fold") != NULL,
        .functions = ls_flag_values(arguments, "function"),
        .modules = ls_flag_values(arguments, "module"),
        .source_root = source_root(ls_flag_value(arguments, "source-root"), arguments->arena),
    };
    show->format = CHOOSE(arguments, "format", ls_formats->name, ls_formats, &error);
    if (!show->format || error || (error = read_threshold(arguments, &request->threshold)) ||
        (error = check_color(arguments)) || (error = read_debug_folders(show)))
        return error;
    return spare_inputs(arguments);
}

static ls_error lacks_profile(const char *path, const char *what, const char *name,
                              struct ls_arena *arena)
{
    return ls_arena_format(
        arena,
        "%s has no profile, which the %s '%s' needs; record one with 'leakscan run "
        "--profile --save FILE -- PROGRAM', or with profile=1 in LEAKSCAN_OPTIONS",
        path, what, name);
}

ls_error ls_show_require_figures(const struct ls_show *show, const char *name,
                                 const struct ls_report *report)
{
    const struct ls_request *request = &show->request;
    if (request->view->needs_profile && !report->profiled)
        return lacks_profile(name, "view", request->view->name, request->arena);
    if (request->metric->needs_profile && !report->profiled)
        return lacks_profile(name, "metric", request->metric->name, request->arena);
    return NULL;
}

void ls_warn_if_only_new(const char *path, const struct ls_report *report)
{
    if (report->only_new)
        ls_say("%s comes from 'check --new', so it lacks the leaks that earlier checks found",
               path);
}

ls_error ls_show_load(const struct ls_show *show, const char *path, struct ls_report *report)
{
    const struct ls_request *request = &show->request;
    ls_error error = ls_load_snapshot(path, report, request->arena);
    if (error || (error = ls_show_require_figures(show, path, report)))
        return error;
    ls_warn_if_only_new(path, report);
    ls_symbolize_report(report, show->debug_folders, request->arena);
    ls_name_variables(report, show->debug_folders, request->arena);
    return NULL;
}

ls_error ls_show_write(struct ls_show *show, struct ls_report *report)
{
    struct ls_destination destination;
    const char *path = ls_flag_value(show->arguments, "output");
    ls_error error = NULL;
    if (!path && show->on_standard_error)
        ls_destination_open_standard_error(&destination, show->request.arena);
    else if ((error = ls_destination_open(&destination, path, show->request.arena)))
        return error;
    int fd = destination.file.fd;
    if (show->format->binary && isatty(fd))
        return ls_destination_close(&destination, "this format is binary; give -o FILE");

    const char *when = ls_flag_value(show->arguments, "color");
    struct ls_request request = show->request;
    request.out = &destination.file.out;
    request.report = report;
    request.color =
        when && strcmp(when, "auto") != 0 ? !strcmp(when, "always") : ls_wants_color(fd);
    request.on_terminal = isatty(fd);
    request.width = ls_terminal_width(fd);
    ls_narrow_report(report, &request);
    error = show->format->write(&request);
    return ls_destination_close(&destination, request.arena->failed ? "out of memory" : error);
}
