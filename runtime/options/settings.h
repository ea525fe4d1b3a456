/* What the environment asks of leakscan. It is read once, at the start. */
#ifndef LS_RUNTIME_OPTIONS_SETTINGS_H
#define LS_RUNTIME_OPTIONS_SETTINGS_H

#include "scanner/options/options.h"

struct ls_settings {
    struct ls_options options;
    bool check_at_exit, no_color;
    const char *program, *command_line, *directory;
    const char *search_path;
    int pid; /* Of the process that read these, which a forked child is not. */
    uint64_t start_ns;

    /* Read at the start, since the program may lose sight of the file later. */
    struct ls_bytes suppressions;
    ls_error suppressions_problem;

    /* Under `leakscan run`: the process that it started, and where verdicts go. */
    int run_pid;
    const char *verdict_path;
    /* The process that writes `save` under its plain name, and how descendants learn that. */
    int first_pid;
    const char *first_pid_variable;
};

extern struct ls_settings ls_settings;

/* `environment` is empty for a program that must not trust it. */
void ls_settings_load(char *const *arguments, char *const *environment,
                      const char *program_options);

#endif
