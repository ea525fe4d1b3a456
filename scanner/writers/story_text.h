/* The story of a leaked block in words. */
#ifndef LS_WRITERS_STORY_TEXT_H
#define LS_WRITERS_STORY_TEXT_H

#include "scanner/writers/text.h"

const char *ls_event_kind_name(enum ls_event_kind kind);

/* One clause without a stop, such as "its last pointer, in the variable cache, was overwritten".
 * It has the reason of an unexplained block, but not the remark on another event. */
const char *ls_event_title(const struct ls_event *event, struct ls_arena *arena);

/* The events of a direct leak, each with its stack. */
void ls_write_story(struct ls_output *out, const struct ls_report *report,
                    const struct ls_stack *leak, const struct ls_text_style *style,
                    struct ls_arena *arena);

#endif
