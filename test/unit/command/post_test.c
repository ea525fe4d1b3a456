#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command/base/scratch.h"
#include "command/launch/post.h"
#include "test/unit/unit.h"

enum { SENDERS = 4, MESSAGES = 100 };

static struct ls_arena arena;
static struct ls_post post;
static const char *folder;
static uint8_t next_news[SENDERS];

/* News is a sender and a count. Anything else is answered with itself, twice. */
static void take(void *context, enum ls_mail_kind kind, struct ls_bytes message,
                 struct ls_buffer *answer)
{
    (void)context;
    if (kind == LS_MAIL_NEWS)
        CHECK_EQUAL(message.data[1], next_news[message.data[0]]++);
    for (size_t at = 0; kind != LS_MAIL_NEWS && at < 2 * message.size; at++)
        LS_PUSH(answer->arena, &answer->bytes, message.data[at % message.size]);
}

static void open_post(void)
{
    const char *path;
    CHECK(!ls_scratch_secret_path(folder, &path, &arena));
    CHECK(!ls_post_open(&post, path, (struct ls_suite_terms){0}, &arena));
    memset(next_news, 0, sizeof next_news);
}

static ls_error send_news(uint8_t sender, uint8_t count)
{
    return ls_mailbox_send(post.mailbox, LS_MAIL_NEWS,
                           (struct ls_bytes){(uint8_t[]){sender, count}, 2}, NULL);
}

static void ask(size_t size)
{
    static uint8_t question[3 * LS_SLOT_BYTES];
    for (size_t at = 0; at < size; at++)
        question[at] = (uint8_t)random_below(UINT8_MAX);
    struct ls_buffer answer = {.arena = &arena};
    CHECK(
        !ls_mailbox_send(post.mailbox, LS_MAIL_NAMES, (struct ls_bytes){question, size}, &answer));
    CHECK_EQUAL(answer.bytes.count, 2 * size);
    CHECK(!memcmp(answer.bytes.items, question, size));
    CHECK(!memcmp(answer.bytes.items + size, question, size));
}

static void be_sender(uint8_t sender)
{
    seed_random(sender + 1U);
    for (int count = 0; count < MESSAGES; count++)
        CHECK(!send_news(sender, (uint8_t)count));
    ask(1 + random_below(3UL * LS_SLOT_BYTES));
    ask(LS_SLOT_BYTES - 1U + sender);
    _exit(0);
}

static void keeps_order_and_passes_long_messages_whole(void)
{
    open_post();
    for (int sender = 0; sender < SENDERS; sender++)
        if (!fork())
            be_sender((uint8_t)sender);
    for (int ended = 0, status; ended < SENDERS; usleep(200)) {
        ls_post_collect(&post, take, NULL);
        if (waitpid(-1, &status, WNOHANG) > 0 && ++ended)
            CHECK_EQUAL(status, 0);
    }
    CHECK_EQUAL(ls_post_close(&post, take, NULL), 0);
    for (int sender = 0; sender < SENDERS; sender++)
        CHECK_EQUAL(next_news[sender], MESSAGES);
}

static void outlasts_dead_senders_and_counts_what_is_lost(void)
{
    open_post();
    for (size_t at = 0; at < LS_MAILBOX_SLOTS; at++)
        post.mailbox->slots[at].state = LS_SLOT_USE + LS_SLOT_TAKEN;
    ls_post_collect(&post, take, NULL);
    post.mailbox->dead_pulse = post.mailbox->pulse;
    CHECK(send_news(0, 0));

    post.conversations[7].since_ns -= 60000000000U;
    ls_post_collect(&post, take, NULL);
    CHECK(!send_news(0, 0));
    CHECK_EQUAL(ls_post_close(&post, take, NULL), 1);
    CHECK_EQUAL(next_news[0], 1);
}

int main(void)
{
    CHECK(!ls_scratch_create(&folder, &arena));
    keeps_order_and_passes_long_messages_whole();
    outlasts_dead_senders_and_counts_what_is_lost();
    ls_scratch_remove(folder);
    return 0;
}
