/* Collects what the processes of one run found, by report/run_protocol.h. */
#ifndef LS_CLI_VERDICTS_H
#define LS_CLI_VERDICTS_H

#include <sys/types.h>

#include "scanner/base/common.h"

struct ls_verdicts {
    bool first_answered; /* The process that was started made its check, or had it turned off. */
    int first_status;    /* What its verdict alone would have it exit with. */
    int status;          /* The same for all processes together. */
    size_t leaking_descendants, incomplete_descendants;
};

/* Creates the file, which any user who knows its name can add to. Gives a descriptor or -1. */
int ls_verdicts_create(const char *path);

/* Reads and closes the file. A run inside another run hands the verdicts on to that one. */
struct ls_verdicts ls_verdicts_collect(int fd, pid_t first);

#endif
