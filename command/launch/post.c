#include "command/launch/post.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scanner/base/sort.h"
#include "scanner/base/system.h"
#include "scanner/os/sharing.h"
#include "scanner/protocol/run.h"

/* A sender that leaves its turn unused for so long, while no slot is free, has died. */
#define ABANDONED_AFTER_NS 5000000000U

/* Every byte is written now, since a full disk would otherwise show as a fault in some process. */
static ls_error create_file(struct ls_post *post, const char *path)
{
    static char zeros[sizeof *post->mailbox];
    post->address = path;
    post->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (post->fd < 0)
        return ls_error_from(errno);
    fchmod(post->fd, S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH);
    return ls_write_all(post->fd, zeros, sizeof zeros);
}

/* Its number is no secret, so it is closed to other users. */
static ls_error create_segment(struct ls_post *post, struct ls_arena *arena)
{
    post->segment = shmget(IPC_PRIVATE, sizeof *post->mailbox, S_IRUSR | S_IWUSR);
    if (post->segment < 0)
        return ls_error_from(errno);
    post->address = ls_arena_format(arena, "%d", post->segment);
    return NULL;
}

ls_error ls_post_open(struct ls_post *post, const char *path, struct ls_suite_terms terms,
                      struct ls_arena *arena)
{
    *post = (struct ls_post){.fd = -1, .segment = -1};
    struct rlimit file_size;
    bool is_limited =
        getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < sizeof *post->mailbox;
    ls_error error = is_limited ? create_segment(post, arena) : create_file(post, path);
    if (!error)
        error = ls_mailbox_map(post->address, &post->mailbox);
    /* Linux keeps it, and lets others attach, for as long as we have it mapped. */
    if (post->segment >= 0)
        shmctl(post->segment, IPC_RMID, NULL);
    if (error) {
        if (post->fd >= 0)
            close(post->fd);
        return error;
    }
    memcpy(post->mailbox->tag, LS_MAILBOX_TAG, sizeof LS_MAILBOX_TAG);
    post->mailbox->terms = terms;
    post->mailbox->pulse = 1;
    return NULL;
}

void ls_post_show_life(struct ls_post *post)
{
    post->mailbox->pulse += 2;
}

static void end_conversation(struct ls_conversation *conversation)
{
    ls_arena_release(&conversation->arena);
    *conversation = (struct ls_conversation){0};
    conversation->message.arena = conversation->answer.arena = &conversation->arena;
}

static void receive_piece(struct ls_buffer *message, const uint8_t *data, size_t size)
{
    if (!LS_RESERVE(message->arena, &message->bytes, size + 1))
        return;
    memcpy(message->bytes.items + message->bytes.count, data, size);
    message->bytes.count += size;
    message->bytes.items[message->bytes.count] = 0;
}

static void answer_piece(struct ls_conversation *conversation, struct ls_slot *slot, uint8_t *data)
{
    size_t left = conversation->answer.bytes.count - conversation->answered;
    size_t size = ls_min(left, LS_SLOT_BYTES);
    if (size)
        memcpy(data, conversation->answer.bytes.items + conversation->answered, size);
    conversation->answered += size;
    slot->size = (uint32_t)size;
    slot->continues = size < left;
    if (size == left)
        end_conversation(conversation);
}

static void serve_slot(struct ls_post *post, size_t at, ls_mail_fn *take, void *context)
{
    struct ls_slot *slot = &post->mailbox->slots[at];
    struct ls_conversation *conversation = &post->conversations[at];
    uint32_t use = slot->state / LS_SLOT_USE * LS_SLOT_USE;
    if (conversation->state / LS_SLOT_USE != use / LS_SLOT_USE)
        end_conversation(conversation);

    struct ls_buffer *message = &conversation->message;
    if (!conversation->is_answering) {
        receive_piece(message, post->mailbox->data[at], ls_min(slot->size, LS_SLOT_BYTES));
        conversation->is_answering = !slot->continues;
        if (conversation->is_answering && conversation->arena.failed)
            post->mailbox->lost++;
        else if (conversation->is_answering)
            take(context, slot->kind, (struct ls_bytes){message->bytes.items, message->bytes.count},
                 &conversation->answer);
    }
    if (conversation->is_answering && !slot->wants_answer) {
        end_conversation(conversation);
        slot->state = use + LS_SLOT_FREE;
        return;
    }
    if (conversation->is_answering)
        answer_piece(conversation, slot, post->mailbox->data[at]);
    conversation->state = use + LS_SLOT_ANSWERED;
    conversation->since_ns = ls_system_monotonic_ns();
    slot->state = conversation->state;
    ls_shared_wake_all(&slot->state);
}

static void reclaim_abandoned(struct ls_post *post)
{
    struct ls_slot *slots = post->mailbox->slots;
    for (size_t at = 0; at < LS_MAILBOX_SLOTS; at++)
        if (slots[at].state % LS_SLOT_USE == LS_SLOT_FREE)
            return;
    uint64_t now = ls_system_monotonic_ns();
    for (size_t at = 0; at < LS_MAILBOX_SLOTS; at++) {
        struct ls_conversation *conversation = &post->conversations[at];
        uint32_t state = slots[at].state;
        if (state % LS_SLOT_USE == LS_SLOT_POSTED)
            continue;
        if (state != conversation->state) {
            end_conversation(conversation);
            conversation->state = state;
            conversation->since_ns = now;
        } else if (now - conversation->since_ns > ABANDONED_AFTER_NS) {
            atomic_compare_exchange_strong(&slots[at].state, &state, state - state % LS_SLOT_USE);
        }
    }
}

void ls_post_collect(struct ls_post *post, ls_mail_fn *take, void *context)
{
    struct ls_mailbox *mailbox = post->mailbox;
    struct posted {
        uintptr_t order;
        size_t slot;
    } posted[LS_MAILBOX_SLOTS];
    size_t count = 0;
    /* One that is posted during the search might follow another that the search has just missed. */
    uint64_t limit = mailbox->next_order;
    for (size_t at = 0; at < LS_MAILBOX_SLOTS; at++)
        if (mailbox->slots[at].state % LS_SLOT_USE == LS_SLOT_POSTED &&
            mailbox->slots[at].order < limit)
            posted[count++] = (struct posted){mailbox->slots[at].order, at};
    ls_sort(posted, count, sizeof *posted, ls_compare_first_word, NULL);
    for (size_t at = 0; at < count; at++)
        serve_slot(post, posted[at].slot, take, context);
    reclaim_abandoned(post);
    ls_post_show_life(post);
    if (count)
        ls_shared_wake_all(&mailbox->pulse);
}

/* The first release's runtime, linked into some program, appends its news to the file. */
static void take_appended_news(int fd, ls_mail_fn *take, void *context)
{
    FILE *file = fdopen(fd, "r");
    if (!file) {
        close(fd);
        return;
    }
    for (char line[LS_LONGEST_RUN_LINE]; fgets(line, sizeof line, file);)
        take(context, LS_MAIL_NEWS, (struct ls_bytes){(uint8_t *)line, strlen(line)}, NULL);
    (void)fclose(file);
}

uint32_t ls_post_close(struct ls_post *post, ls_mail_fn *take, void *context)
{
    post->mailbox->closed = true;
    ls_post_collect(post, take, context);
    if (post->fd >= 0)
        take_appended_news(post->fd, take, context);
    for (size_t at = 0; at < LS_MAILBOX_SLOTS; at++)
        end_conversation(&post->conversations[at]);
    uint32_t lost = post->mailbox->lost;
    ls_mailbox_unmap(post->mailbox);
    return lost;
}
