/* A child of the process that has its memory of one moment, and never runs. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_PROCESS_COPY_H
#define LS_COMMAND_OUTSIDE_LINUX_PROCESS_COPY_H

#include "command/outside/linux/trace/injection.h"

struct ls_copy {
    struct ls_captive *captive;
    const struct ls_program *program;
    struct ls_gadgets gadgets;
    ls_ranges left_out; /* What a child does not get. */
    struct ls_clone clone;
};

/* While the process runs: why no copy should be made, or NULL. */
ls_error ls_copy_plan(struct ls_copy *copy, struct ls_captive *captive,
                      const struct ls_program *program);

/* Once all its threads are stopped. Discard the copy even if this fails. If SIGINT or the like ends
 * the command, that is done first. */
ls_error ls_copy_make(struct ls_copy *copy, const ls_mappings *mappings);

/* Whether it has all of `mappings` that was planned. The process may be running. */
bool ls_copy_is_whole(const struct ls_copy *copy, const ls_mappings *mappings);

/* Ends it, and has the running process collect it. Fails if a zombie stays. */
ls_error ls_copy_discard(struct ls_copy *copy);

#endif
