#include "runtime/options/settings.h"

#include <errno.h>
#include <string.h>

#include "scanner/base/file.h"
#include "scanner/base/system.h"
#include "scanner/libc/modules.h"
#include "scanner/protocol/run.h"
#include "scanner/writers/frame_format.h"

enum { PROFILE_FRAMES = 256, LONGEST_COMMAND_LINE = 4096, LARGEST_SUPPRESSIONS = 64 << 20 };

struct ls_settings ls_settings;
static struct ls_arena arena;

static const char *variable(char *const *environment, const char *name)
{
    size_t length = strlen(name);
    for (; *environment; environment++)
        if (!strncmp(*environment, name, length) && (*environment)[length] == '=')
            return *environment + length + 1;
    return NULL;
}

static const char *copy_of(const char *text)
{
    return text ? ls_arena_text(&arena, text, strlen(text)) : "";
}

/* Reads "PID:REST". Returns REST, or NULL. */
static const char *after_pid(const char *text, int *pid)
{
    unsigned number = 0;
    for (; text && *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (unsigned)(*text - '0');
    *pid = (int)number;
    return text && *text == ':' ? text + 1 : NULL;
}

static void describe_process(struct ls_settings *settings, char *const *arguments)
{
    char text[LS_PATH_MAX] = "";
    ls_executable_path(text, sizeof text);
    settings->program = copy_of(text);
    settings->directory = ls_system_working_directory(text, sizeof text) ? "" : copy_of(text);
    size_t length = 0;
    text[0] = '\0';
    for (; *arguments && length < LONGEST_COMMAND_LINE; arguments++)
        length +=
            ls_format(text + length, sizeof text - length, "%s%s", length ? " " : "", *arguments);
    settings->command_line = copy_of(text);
    settings->pid = ls_system_pid();
    settings->start_ns = ls_system_monotonic_ns();
}

/* Gives the new length. What does not fit is dropped. */
static size_t add_quoted(char *text, size_t length, size_t size, const char *word)
{
    const char *quote = *word && !strpbrk(word, " \t\n\"'\\$`*?[]{}()<>|&;#!~") ? "" : "'";
    length += ls_format(text + length, size - length, "%s%s", length ? " " : "", quote);
    for (; *word && length < size; word++)
        length += ls_format(text + length, size - length, *word == '\'' ? "'\\%c'" : "%c", *word);
    return length < size ? length + ls_format(text + length, size - length, "%s", quote) : length;
}

static const char *spell_command(char *const *arguments)
{
    char *text = LS_NEW(&arena, char, LONGEST_COMMAND_LINE);
    for (size_t length = 0; text && *arguments && length < LONGEST_COMMAND_LINE; arguments++)
        length = add_quoted(text, length, LONGEST_COMMAND_LINE, *arguments);
    return text ? text : "";
}

bool ls_environment_is_suites(char *const *environment)
{
    return variable(environment, LS_SUITE_VARIABLE) && variable(environment, LS_RUN_VARIABLE);
}

static void read_suppression_file(struct ls_settings *settings, const char *path)
{
    struct ls_suppression_file file = {.path = path};
    ls_error error = ls_file_read(path, LARGEST_SUPPRESSIONS, &arena, &file.text);
    const char *slash = strrchr(settings->program, '/');
    if (ls_error_number(error) == ENOENT && *path != '/' && slash) {
        const char *beside_program = ls_arena_format(
            &arena, "%.*s/%s", (int)(slash - settings->program), settings->program, path);
        error = ls_file_read(beside_program, LARGEST_SUPPRESSIONS, &arena, &file.text);
    }
    if (!error && !LS_PUSH(&arena, &settings->suppression_files, file))
        error = "out of memory";
    if (error)
        settings->suppressions_problem =
            ls_arena_format(&arena, "cannot read the suppressions in %s: %s", path, error);
}

static void read_suppressions(struct ls_settings *settings)
{
    if (*settings->options.suppressions)
        read_suppression_file(settings, settings->options.suppressions);
    for (const char *rest = settings->options.more_suppressions; *(rest += strspn(rest, "\n"));) {
        size_t length = strcspn(rest, "\n");
        read_suppression_file(settings, ls_arena_text(&arena, rest, length));
        rest += length;
    }
}

static void find_first_process(struct ls_settings *settings, char *const *environment)
{
    const char *hash = ls_arena_format(&arena, "%llx", ls_save_name_hash(settings->options.save));
    const char *theirs =
        after_pid(variable(environment, LS_FIRST_PROCESS_VARIABLE), &settings->first_pid);
    if (theirs && !strcmp(theirs, hash))
        return;
    settings->first_pid = settings->run_address ? settings->run_pid : settings->pid;
    if (!settings->run_address)
        settings->first_pid_variable =
            ls_arena_format(&arena, LS_FIRST_PROCESS_VARIABLE "=%d:%s", settings->pid, hash);
}

static bool wants_exit_check(const struct ls_settings *settings, const char *report,
                             struct ls_output *warnings)
{
    const struct ls_options *options = &settings->options;
    bool asked = false;
    if (report && *report && !ls_parse_flag(report, &asked))
        ls_print(warnings,
                 "leakscan: warning: bad value '%s' for LEAKSCAN_REPORT, which takes 0 or 1\n",
                 report);
    else if (report && *report && !asked)
        return false;
    if (options->given.leak_check_at_exit)
        return options->detect_leaks && options->leak_check_at_exit;
    return options->detect_leaks && (asked || settings->run_address || *options->save ||
                                     *options->baseline || *options->log_path);
}

void ls_settings_load(char *const *arguments, char *const *environment, const char *program_options)
{
    static struct ls_output warnings;
    struct ls_settings *settings = &ls_settings;
    struct ls_options *options = &settings->options;
    describe_process(settings, arguments);
    settings->in_suite = ls_environment_is_suites(environment);
    if (settings->in_suite)
        settings->typed_command = spell_command(arguments);
    /* A suite's own process warns of its options, once. */
    ls_output_to_fd(&warnings, settings->in_suite ? -1 : 2);
    ls_options_reset(options);
    const char *const sources[][2] = {
        {"__lsan_default_options", program_options},
        {"LSAN_OPTIONS", variable(environment, "LSAN_OPTIONS")},
        {"LEAKSCAN_OPTIONS", variable(environment, "LEAKSCAN_OPTIONS")}};
    for (size_t i = 0; i < LS_COUNT_OF(sources); i++)
        ls_options_parse(options, sources[i][1],
                         (struct ls_option_source){sources[i][0], settings->directory, &arena,
                                                   &warnings, 0, settings->program});
    if (!ls_frame_format_is_valid(options->stack_trace_format)) {
        ls_print(&warnings, "leakscan: warning: unknown %% letter in stack_trace_format '%s'\n",
                 options->stack_trace_format);
        options->stack_trace_format = "";
    }
    if (options->profile && !options->given.malloc_context_size)
        options->malloc_context_size = PROFILE_FRAMES;
    if (strcmp(options->log_path, "stderr") != 0 && strcmp(options->log_path, "stdout") != 0)
        options->log_path = ls_absolute_path(&arena, settings->directory, options->log_path);

    const char *address = after_pid(variable(environment, LS_RUN_VARIABLE), &settings->run_pid);
    const char *no_color = variable(environment, "NO_COLOR");
    settings->run_address = address ? copy_of(address) : NULL;
    settings->no_color = no_color && *no_color;
    settings->search_path = copy_of(variable(environment, "PATH"));
    const char *report = variable(environment, "LEAKSCAN_REPORT");
    bool may_report = true;
    if (report)
        ls_parse_flag(report, &may_report);
    settings->check_on_signal = options->check_on_signal && options->detect_leaks && may_report;
    settings->check_at_exit = wants_exit_check(settings, report, &warnings);
    read_suppressions(settings);
    if (*options->save && !strstr(options->save, "%p"))
        find_first_process(settings, environment);
    if (options->help)
        ls_options_describe(&warnings);
    ls_output_flush(&warnings);
}
