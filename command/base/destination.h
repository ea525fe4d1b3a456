/* Where a subcommand's result goes: standard output, or a file that appears whole or not at all. */
#ifndef LS_COMMAND_BASE_DESTINATION_H
#define LS_COMMAND_BASE_DESTINATION_H

#include "scanner/base/file.h"

struct ls_destination {
    struct ls_new_file file; /* Write to `file.out`. */
    bool is_standard_output;
};

/* NULL and "-" are standard output. Returns 0, or an exit status after saying what failed. */
int ls_destination_open(struct ls_destination *destination, const char *path);

/* The same, but only to learn early whether it would work. */
int ls_destination_try(const char *path);

/* Keeps the result, unless `failure` says why it is worthless. Returns the exit status. */
int ls_destination_close(struct ls_destination *destination, const char *failure);

#endif
