/* Gives every run of the program the same standard input. */
#ifndef LS_COMMAND_EXPLAIN_INPUT_H
#define LS_COMMAND_EXPLAIN_INPUT_H

#include <sys/types.h>

#include "scanner/base/arena.h"

struct ls_input {
    off_t start;  /* In a file, or -1. */
    int original; /* While the program reads from a pipe of ours, or -1. */
    int copy;     /* What has gone into that pipe, or -1. */
    pid_t feeder;
};

/* Around the first run. What cannot be wound back, such as a pipe or a terminal, is passed on
 * through a pipe and copied to `path`. */
ls_error ls_input_begin(struct ls_input *input, const char *path);
void ls_input_end(struct ls_input *input);

/* In the process that is about to run the program again. */
ls_error ls_input_replay(struct ls_input *input);

#endif
