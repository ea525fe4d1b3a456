/* The command's end of a mailbox: see scanner/protocol/mailbox.h. */
#ifndef LS_COMMAND_LAUNCH_POST_H
#define LS_COMMAND_LAUNCH_POST_H

#include "scanner/protocol/mailbox.h"

/* Takes a whole message, which a zero byte follows, and may fill in an answer. Both live in the
 * answer's arena, until that has been sent. */
typedef void ls_mail_fn(void *context, enum ls_mail_kind kind, struct ls_bytes message,
                        struct ls_buffer *answer);

/* The message that is passing through one slot. */
struct ls_conversation {
    uint32_t state; /* The slot's, when it was last seen to change. */
    uint64_t since_ns;
    struct ls_arena arena;
    struct ls_buffer message, answer;
    bool is_answering;
    size_t answered;
};

struct ls_post {
    struct ls_mailbox *mailbox;
    const char *address;
    int fd, segment; /* One of them is -1. */
    struct ls_conversation conversations[LS_MAILBOX_SLOTS];
};

/* The mailbox is a new file at `path`, open to any user who knows that name. */
ls_error ls_post_open(struct ls_post *post, const char *path, struct ls_suite_terms terms,
                      struct ls_arena *arena);

/* Takes what has been posted, in the order in which it was. */
void ls_post_collect(struct ls_post *post, ls_mail_fn *take, void *context);

/* During long work, lets senders know that the command is alive. */
void ls_post_show_life(struct ls_post *post);

/* Takes the last messages. Gives how many were lost, over the whole time. */
uint32_t ls_post_close(struct ls_post *post, ls_mail_fn *take, void *context);

#endif
