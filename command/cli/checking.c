#include "command/cli/checking.h"

#include <string.h>

#include "command/base/destination.h"
#include "command/base/paths.h"
#include "command/symbols/variables.h"

ls_error ls_show_prepare_with_snapshot(struct ls_show *show, const struct ls_arguments *arguments)
{
    const char *save_path = ls_flag_value(arguments, "save");
    const char *output = ls_flag_value(arguments, "output");
    if (ls_would_replace(save_path, output, arguments->arena))
        return ls_arena_format(arguments->arena, "-o %s would overwrite the snapshot", output);
    ls_error error = ls_show_prepare(show, arguments);
    if (error || (error = ls_destination_try(save_path, arguments->arena)))
        return error;
    return ls_destination_try(output, arguments->arena);
}

ls_error ls_show_save_and_write(struct ls_show *show, struct ls_report *report)
{
    struct ls_arena *arena = show->request.arena;
    const char *save_path = ls_flag_value(show->arguments, "save");
    ls_error unsaved = save_path ? ls_save_snapshot(save_path, report, arena) : NULL;
    if (save_path && !strcmp(save_path, "-") && !ls_flag_value(show->arguments, "output"))
        return unsaved;
    ls_name_variables(report, show->debug_folders, arena);
    ls_error unshown = ls_show_require_figures(show, "the process", report);
    if (!unshown)
        unshown = ls_show_write(show, report);
    return unsaved ? unsaved : unshown;
}
