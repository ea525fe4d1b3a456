/* What `leakscan check` and a listening process say to each other: one message each way, of a fixed
 * size. A successful answer comes with the descriptor of a file that holds the snapshot, so the
 * process never waits for its caller to read. */
#ifndef LS_PROTOCOL_LIVE_H
#define LS_PROTOCOL_LIVE_H

#include "scanner/base/common.h"

enum { LS_LIVE_MESSAGE_SIZE = 16, LS_LARGEST_RATE = 1 << 30 };

enum ls_live_kind {
    /* These two are what reading gives for a foreign message, and the answers to one. */
    LS_LIVE_MALFORMED,
    LS_LIVE_OTHER_VERSION,

    LS_LIVE_ASK_ALL,
    LS_LIVE_ASK_NEW,  /* Only the leaks that neither of these two has found before. */
    LS_LIVE_ASK_PEEK, /* All leaks, which still count as new afterwards. */

    LS_LIVE_SNAPSHOT,
    LS_LIVE_REFUSED,
    LS_LIVE_TURNED_OFF,
    LS_LIVE_FAILED,

    /* To a runtime of 0.1.0 this is malformed. The answer is one of the two that follow. */
    LS_LIVE_SET_RATE,
    LS_LIVE_RATE_IS_SET,
    LS_LIVE_NEEDS_EVERY_BLOCK,
    LS_LIVE_KIND_COUNT
};

struct ls_live_message {
    enum ls_live_kind kind;
    uint16_t error; /* With LS_LIVE_FAILED: an errno value, or 0 if the check itself failed. */
    uint32_t rate;  /* With LS_LIVE_SET_RATE. */
};

void ls_live_write(struct ls_live_message message, uint8_t bytes[LS_LIVE_MESSAGE_SIZE]);
struct ls_live_message ls_live_read(struct ls_bytes bytes);

LS_INLINE bool ls_live_is_question(enum ls_live_kind kind)
{
    return kind >= LS_LIVE_ASK_ALL && kind <= LS_LIVE_ASK_PEEK;
}

#endif
