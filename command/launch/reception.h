/* Serves the processes of one run while it lasts: takes their news and reports, and answers their
 * questions. */
#ifndef LS_COMMAND_LAUNCH_RECEPTION_H
#define LS_COMMAND_LAUNCH_RECEPTION_H

#include "command/answer/namer.h"
#include "command/launch/launch.h"
#include "command/launch/post.h"

struct ls_reception {
    const struct ls_launch *launch;
    const struct ls_child *child;
    struct ls_post post;
    struct ls_mailbox *outer; /* That of a run around this one, which gets the news too. */
    struct ls_tally tally;
    struct ls_namer namer;
    uint64_t last_named_ns;
};

ls_error ls_reception_open(struct ls_reception *reception, const struct ls_launch *launch,
                           const struct ls_child *child, const char *path);

/* Serves what has come, and then waits a while for more, or for the mailbox's bell. */
void ls_reception_round(struct ls_reception *reception, uint32_t bell);

struct ls_verdicts ls_reception_close(struct ls_reception *reception);

#endif
