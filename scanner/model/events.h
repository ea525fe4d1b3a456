/* What `leakscan explain` saw happen to one leaked block. */
#ifndef LS_MODEL_EVENTS_H
#define LS_MODEL_EVENTS_H

#include "scanner/base/common.h"

/* Each row is a constant and its key in a snapshot and in JSON. A story has at most one of the
 * first three, which are the ways to lose the last pointer. */
#define LS_EVENT_KINDS(ROW)                      \
    ROW(LS_STORY_OVERWRITTEN, "overwritten")     \
    ROW(LS_STORY_HOLDER_FREED, "holder freed")   \
    ROW(LS_STORY_OUT_OF_SCOPE, "out of scope")   \
    ROW(LS_STORY_LAST_USED, "last used")         \
    ROW(LS_STORY_COUNT_RAISED, "count raised")   \
    ROW(LS_STORY_COUNT_LOWERED, "count lowered") \
    ROW(LS_STORY_UNEXPLAINED, "unexplained")

#define LS_EVENT_CONSTANT(constant, key) constant,
enum ls_event_kind { LS_EVENT_KINDS(LS_EVENT_CONSTANT) LS_EVENT_KIND_COUNT };

/* Frames are indexes into the report's, innermost first. */
struct ls_event {
    enum ls_event_kind kind;
    int64_t count;
    int64_t unmatched; /* The changes of a reference count that no opposite one cancels. */
    /* Where the pointer or the count lay: "in the variable cache", "at offset 8 of a block from
     * new_item". May be "". */
    const char *holder;
    /* Why a block is unexplained, or a remark on another event. */
    const char *reason;
    uint32_t *frames, *holder_frames; /* The latter allocated the holder, if that is a block. */
    uint32_t depth, holder_depth;
    bool cut;
};

static inline bool ls_event_is_loss(const struct ls_event *event)
{
    return event->kind <= LS_STORY_OUT_OF_SCOPE;
}

/* Changes of a count that all pair up with others. Reports for people only add them up. */
static inline bool ls_event_is_cancelled(const struct ls_event *event)
{
    return (event->kind == LS_STORY_COUNT_RAISED || event->kind == LS_STORY_COUNT_LOWERED) &&
           !event->unmatched;
}

#endif
