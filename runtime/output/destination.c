#include "runtime/output/destination.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>

#include "runtime/options/settings.h"
#include "runtime/output/standard_error.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/names/function_names.h"

static atomic_int chosen_descriptor = -1;

static int given_descriptor(void)
{
    return strcmp(ls_settings.options.log_path, "stdout") ? chosen_descriptor : 1;
}

int ls_report_descriptor(bool for_good)
{
    int given = given_descriptor();
    return given >= 0 ? given : ls_standard_error(for_good);
}

bool ls_is_report_descriptor(int fd)
{
    return given_descriptor() >= 0 || ls_is_standard_error(fd);
}

static bool names_a_file(const char *path)
{
    return *path && strcmp(path, "stdout") != 0 && strcmp(path, "stderr") != 0;
}

void ls_report_to_path(const char *path)
{
    /* A check on another thread may be reading the last one. */
    size_t size = strlen(path) + 1;
    char *copy = ls_memory_permanent(size);
    if (!copy)
        return;
    chosen_descriptor = -1;
    ls_settings.options.log_path = memcpy(copy, path, size);
}

void ls_report_to_descriptor(int fd)
{
    ls_settings.options.log_path = "";
    chosen_descriptor = fd;
}

const char *ls_log_path(int process, struct ls_arena *arena)
{
    const struct ls_options *options = &ls_settings.options;
    const char *name = options->log_exe_name ? ls_file_name(ls_settings.program) : "";
    if (!names_a_file(options->log_path))
        return NULL;
    return ls_arena_format(arena, "%s%s%s.%d%s", options->log_path, *name ? "." : "", name, process,
                           options->log_suffix);
}

bool ls_log_begins(int process)
{
    static atomic_int logged_process;
    return atomic_exchange(&logged_process, process) != process;
}

/* Never through a link that someone else may have planted. */
int ls_log_open(const char *path, bool begins)
{
    struct ls_file_status status;
    if (begins || (ls_system_path_status(path, &status) == 0 &&
                   (status.kind != LS_FILE_REGULAR || status.links != 1)))
        ls_system_unlink(path);
    return ls_system_open(
        path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | (begins ? O_EXCL : 0),
        0644);
}

struct ls_text_style ls_report_style(int fd)
{
    const struct ls_options *options = &ls_settings.options;
    bool on_terminal = ls_system_is_terminal(fd);
    bool color = options->color == LS_COLOR_ALWAYS ||
                 (options->color == LS_COLOR_AUTO && !ls_settings.no_color && on_terminal);
    return (struct ls_text_style){.color = color,
                                  .on_terminal = on_terminal,
                                  .lsan_wording = options->lsan_wording,
                                  .hide_summary = !options->print_summary,
                                  .show_suppressions = options->print_suppressions,
                                  .max_records = options->max_leaks,
                                  .strip_prefix = options->strip_path_prefix,
                                  .frame_format = options->stack_trace_format,
                                  .dedup_frames = options->dedup_token_length};
}
