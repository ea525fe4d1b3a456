/* Runs a program until each of its leaks has a story. docs/dev/explaining.md has the method. */
#ifndef LS_COMMAND_EXPLAIN_EXPLAIN_H
#define LS_COMMAND_EXPLAIN_EXPLAIN_H

#include "command/explain/cases.h"
#include "command/explain/input.h"
#include "command/suite/suite.h"

/* The caller fills in the first group, and zeroes the rest. */
struct ls_inquiry {
    struct ls_suite *suite; /* As for ls_suite_run(). */
    struct ls_launch launch;
    size_t most_records;
    bool shows_progress;
    const char *const *debug_folders;

    struct ls_launch_outcome outcome; /* Of the first run. */
    struct ls_suite fresh_suite;
    const char *folder, *book_path;
    struct ls_casebook *book;
    struct ls_leak_origins origins;
    struct ls_input input;
    double first_run_seconds;
    ls_error obstacle;
};

/* The first run, whose output the user sees. It fails as ls_suite_run() does, and leaves its
 * report in the suite. Close the inquiry either way. */
ls_error ls_inquiry_begin(struct ls_inquiry *inquiry);

/* The later runs. Gives events to the largest direct records among the stacks that are `chosen`,
 * and returns how many more there are. */
size_t ls_inquiry_follow(struct ls_inquiry *inquiry, const bool *chosen);

void ls_inquiry_close(struct ls_inquiry *inquiry);

#endif
