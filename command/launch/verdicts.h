/* Collects what the processes of one run found, by scanner/protocol/run.h. */
#ifndef LS_COMMAND_LAUNCH_VERDICTS_H
#define LS_COMMAND_LAUNCH_VERDICTS_H

#include <sys/types.h>

#include "scanner/base/vector.h"

enum ls_fate {
    LS_FATE_FINE,
    LS_FATE_LEAKED,
    LS_FATE_INCOMPLETE,
    LS_FATE_NO_RUNTIME,
    LS_FATE_NO_EXIT,
    LS_FATE_RUNNING,
};

struct ls_descendant {
    pid_t pid;
    const char *name;
    enum ls_fate fate;
};

struct ls_verdicts {
    bool first_answered; /* The process that was started made its check, or had it turned off. */
    int first_status;    /* What its verdict alone would have it exit with. */
    int status;          /* The same for all processes together. */
    LS_VECTOR(struct ls_descendant) descendants;
};

/* Creates the file, which any user who knows its name can add to. */
ls_error ls_verdicts_create(const char *path, int *fd);

/* Reads and closes the file. A run inside another run hands the verdicts on to that one. */
struct ls_verdicts ls_verdicts_collect(int fd, pid_t first, struct ls_arena *arena);

/* Names the descendants that leaked, or that went without a full check. */
void ls_verdicts_say(const struct ls_verdicts *verdicts);

#endif
