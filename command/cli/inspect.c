/* `leakscan inspect`: one check of a process that was started without leakscan, or of its core. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/base/destination.h"
#include "command/base/paths.h"
#include "command/cli/checking.h"
#include "command/cli/launching.h"
#include "command/cli/subcommands.h"
#include "command/live/reach.h"
#include "command/live/target.h"
#include "command/outside/outside.h"
#include "scanner/base/file.h"
#include "scanner/base/system.h"

enum { QUIET_NS = 200000000, LARGEST_RULES = 64 << 20 };

static uint64_t start_ns;
static bool shows_progress;

static void end_progress(void)
{
    if (shows_progress)
        fputs("\r\033[K", stderr);
    shows_progress = false;
}

static void tell(const char *news)
{
    end_progress();
    ls_say("%s", news);
}

static void progress(const char *stage, double part)
{
    if (ls_system_monotonic_ns() - start_ns < QUIET_NS || !isatty(STDERR_FILENO))
        return;
    fprintf(stderr, part > 0 ? "\r\033[Kleakscan: %s, %.0f%%" : "\r\033[Kleakscan: %s", stage,
            part * 100);
    shows_progress = true;
}

static ls_error read_flags(struct ls_inspection *inspection, const struct ls_show *show)
{
    const struct ls_arguments *arguments = show->arguments;
    struct ls_arena *arena = arguments->arena;
    const char *view = ls_flag_value(arguments, "view"),
               *format = ls_flag_value(arguments, "format");
    *inspection =
        (struct ls_inspection){.root = ls_flag_value(arguments, "root"),
                               .debug_folders = ls_flag_values(arguments, "debug-dir").items,
                               .inventory = ls_flag_value(arguments, "save") || view || format,
                               .contents = ls_flag_value(arguments, "contents"),
                               .no_copy = ls_flag_value(arguments, "no-copy"),
                               .tell = tell,
                               .progress = progress};
    if (inspection->root && access(ls_arena_format(arena, "%s/", inspection->root), X_OK) != 0)
        return ls_arena_format(arena, "--root %s: %s", inspection->root, strerror(errno));
    struct ls_words files = ls_flag_values(arguments, "suppressions");
    LS_FOR_EACH (file, &files) {
        struct ls_bytes text;
        ls_error error = ls_file_read(*file, LARGEST_RULES, arena, &text);
        if (error)
            return ls_arena_format(arena, "cannot read %s: %s", *file, error);
        if ((error = ls_suppressions_parse(&inspection->suppressions, text, *file, arena)))
            return error;
    }
    return ls_show_require_figures(show, "a process that is seen from outside",
                                   &(struct ls_report){0});
}

static int run(const struct ls_arguments *arguments)
{
    struct ls_arena *arena = arguments->arena;
    const char *operand = arguments->operands.items[0],
               *save_path = ls_flag_value(arguments, "save");
    bool is_process = *operand && !operand[strspn(operand, "0123456789")], is_bad_file = false;
    struct ls_inspection inspection;
    struct ls_show show;
    pid_t process = 0;
    if (!is_process && ls_would_replace(save_path, operand, arena))
        return ls_fail("--save %s would overwrite the core", save_path);
    ls_error error = is_process ? ls_parse_process_id(operand, &process, arena) : NULL;
    if (error || (error = ls_show_prepare_with_snapshot(&show, arguments)) ||
        (error = read_flags(&inspection, &show)))
        return ls_fail("%s", error);

    struct ls_report report;
    start_ns = ls_system_monotonic_ns();
    error = is_process ? ls_inspect_process(ls_process_behind(process), &inspection, &report, arena)
                       : ls_inspect_core(operand, &inspection, &report, &is_bad_file, arena);
    end_progress();
    if (error)
        return ls_status_after(error, is_bad_file ? LS_STATUS_USAGE : LS_STATUS_INCOMPLETE);
    int verdict = ls_status_of(&report);
    error = ls_show_save_and_write(&show, &report);
    return error ? ls_fail("%s", error) : verdict;
}

static void more_help(struct ls_output *out)
{
    ls_show_more_help(out);
    ls_explain_live_status(out);
}

static const struct ls_flag flags[] = {
    {"save", "FILE", "Also write a snapshot.", 0},
    {"contents", NULL, "Show how some leaked blocks begin, and save that too.", 0},
    {"root", "FOLDER", "Look for the program and its libraries below this folder.", 0},
    {"no-copy", NULL, "Make the process do nothing: read it while it is paused.", 0},
    LS_SUPPRESSIONS_FLAG,
    LS_SHOW_FLAGS,
    {0},
};

const struct ls_subcommand ls_inspect_subcommand = {
    .name = "inspect",
    .operands = "PID|CORE",
    .summary = "Check a process that was started without leakscan, or a core file.",
    .flags = flags,
    .min_operands = 1,
    .max_operands = 1,
    .downloads_names = true,
    .more_help = more_help,
    .run = run,
};
