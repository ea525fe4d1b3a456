/* Finds the line at which a function let go of its locals. */
#ifndef LS_COMMAND_EXPLAIN_STORY_EXITS_H
#define LS_COMMAND_EXPLAIN_STORY_EXITS_H

#include "command/explain/story/naming.h"

/* The loss of a local, with its first frame at the return that was taken, as nearly as that can be
 * told. Any other loss stays as it is. */
struct ls_loss ls_place_exit(struct ls_namer *namer, const struct ls_loss *seen);

#endif
