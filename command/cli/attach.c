/* `leakscan attach` and `detach`: recording in a process that was started without leakscan. */
#include <string.h>

#include "command/base/console.h"
#include "command/cli/subcommands.h"
#include "command/live/reach.h"
#include "command/live/target.h"
#include "command/outside/outside.h"
#include "scanner/options/options.h"

/* The runtime would complain of bad ones on the program's standard error, and go on. */
static ls_error read_options(const struct ls_arguments *arguments, const char **text)
{
    static struct ls_output warnings;
    struct ls_words given = ls_flag_values(arguments, "options");
    struct ls_options options;
    *text = "";
    LS_FOR_EACH (more, &given)
        *text = ls_arena_format(arguments->arena, "%s%s%s", *text, **text ? " " : "", *more);
    ls_output_to_fd(&warnings, 2);
    ls_options_reset(&options);
    ls_options_parse(&options, *text,
                     (struct ls_option_source){.name = "--options",
                                               .directory = "/",
                                               .arena = arguments->arena,
                                               .warnings = &warnings,
                                               .program = ""});
    bool has_warned = warnings.used;
    ls_output_flush(&warnings);
    if (options.profile)
        return "a profile needs every block since the start; use 'leakscan run --profile'";
    return has_warned ? "--options has mistakes, so nothing was done" : NULL;
}

static int attach(const struct ls_arguments *arguments)
{
    pid_t process;
    const char *options;
    ls_error error = ls_parse_process_id(arguments->operands.items[0], &process, arguments->arena);
    if (error || (error = read_options(arguments, &options)))
        return ls_fail("%s", error);
    process = ls_process_behind(process);
    if (!(error = ls_attach(process, options, arguments->arena)))
        ls_say("process %d is recorded and listens; see 'leakscan check %d'", process, process);
    return ls_status_after(error, LS_STATUS_INCOMPLETE);
}

static int detach(const struct ls_arguments *arguments)
{
    pid_t process;
    ls_error error = ls_parse_process_id(arguments->operands.items[0], &process, arguments->arena);
    if (error)
        return ls_fail("%s", error);
    return ls_status_after(ls_detach(ls_process_behind(process), arguments->arena),
                           LS_STATUS_INCOMPLETE);
}

static const struct ls_flag flags[] = {
    {"options", "TEXT", "The runtime's options, as in LEAKSCAN_OPTIONS. Repeatable.", 0},
    {0},
};

const struct ls_subcommand ls_attach_subcommand = {
    .name = "attach",
    .operands = "PID",
    .summary = "Start recording in a running process, so that check and watch work on it.",
    .flags = flags,
    .min_operands = 1,
    .max_operands = 1,
    .run = attach,
};

const struct ls_subcommand ls_detach_subcommand = {
    .name = "detach",
    .operands = "PID",
    .summary = "Undo attach.",
    .min_operands = 1,
    .max_operands = 1,
    .run = detach,
};
