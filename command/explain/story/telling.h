/* Turns what was seen of a block into the events of its record. */
#ifndef LS_COMMAND_EXPLAIN_STORY_TELLING_H
#define LS_COMMAND_EXPLAIN_STORY_TELLING_H

#include "command/explain/story/naming.h"

/* `stack` is the record's, in the namer's report. */
void ls_tell_story(struct ls_namer *namer, uint32_t stack, const struct ls_sighting *sighting);

#endif
