#include "command/outside/outside.h"

static const char unsupported[] = "not supported on macOS; start the program with 'leakscan run'";

ls_error ls_inspect_process(pid_t process, const struct ls_inspection *inspection,
                            struct ls_report *report, struct ls_arena *arena)
{
    (void)process;
    (void)inspection;
    (void)report;
    (void)arena;
    return unsupported;
}

ls_error ls_inspect_core(const char *path, const struct ls_inspection *inspection,
                         struct ls_report *report, bool *is_bad_file, struct ls_arena *arena)
{
    (void)path;
    *is_bad_file = false;
    return ls_inspect_process(0, inspection, report, arena);
}

ls_error ls_attach(pid_t process, const char *options, struct ls_arena *arena)
{
    (void)options;
    return ls_detach(process, arena);
}

ls_error ls_detach(pid_t process, struct ls_arena *arena)
{
    (void)process;
    (void)arena;
    return unsupported;
}
