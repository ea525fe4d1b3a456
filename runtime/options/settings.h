/* What the environment asks of leakscan. It is read once, at the start. */
#ifndef LS_RUNTIME_OPTIONS_SETTINGS_H
#define LS_RUNTIME_OPTIONS_SETTINGS_H

#include "scanner/options/options.h"

struct ls_suppression_file {
    const char *path;
    struct ls_bytes text;
};

struct ls_settings {
    struct ls_options options;
    bool check_at_exit, check_on_signal, no_color;
    const char *program, *command_line, *directory;
    const char *search_path;
    int pid; /* Of the process that read these, which a forked child is not. */
    uint64_t start_ns;

    /* Read at the start, since the program may lose sight of the file later. */
    LS_VECTOR(struct ls_suppression_file) suppression_files;
    ls_error suppressions_problem;

    /* Under `leakscan run` or `suite`: the process that it started, and its mailbox's address. */
    int run_pid;
    const char *run_address;
    bool in_suite;
    const char *typed_command; /* In a suite: the command line, quoted as for a shell. */
    /* The process that writes `save` under its plain name, and how descendants learn that. */
    int first_pid;
    const char *first_pid_variable;
};

extern struct ls_settings ls_settings;

bool ls_environment_is_suites(char *const *environment);

/* `environment` is empty for a program that must not trust it. */
void ls_settings_load(char *const *arguments, char *const *environment,
                      const char *program_options);

#endif
