#include "command/launch/reception.h"

#include <stdlib.h>
#include <string.h>

#include "command/answer/answers.h"
#include "scanner/base/system.h"
#include "scanner/os/sharing.h"

enum { TICK_MS = 100, IDLE_MS = 10000 };

/* A server's run should not hold debug information for days. */
#define NAMER_IDLE_NS 60000000000U

static void add_byte(struct ls_buffer *answer, int value)
{
    LS_PUSH(answer->arena, &answer->bytes, (uint8_t)value);
}

static void show_life(void *post)
{
    ls_post_show_life(post);
}

/* Without an answer, the process starts a command of its own. */
static void answer_with_names(struct ls_reception *reception, struct ls_bytes question,
                              struct ls_buffer *answer)
{
    if (ls_namer_ask(&reception->namer, question, answer, show_life, &reception->post))
        answer->bytes.count = 0;
    reception->last_named_ns = ls_system_monotonic_ns();
}

static void answer_with_excuses(const struct ls_launch *launch, struct ls_bytes question,
                                struct ls_buffer *answer)
{
    size_t skipped = strlen((const char *)question.data) + 1;
    if (!launch->baseline || skipped > question.size ||
        strcmp((const char *)question.data, launch->baseline_path) != 0)
        return;
    struct ls_output out;
    ls_output_to_buffer(&out, answer);
    ls_answer_with_excuses(&out,
                           (struct ls_bytes){question.data + skipped, question.size - skipped},
                           launch->baseline, answer->arena);
    if (ls_output_flush(&out))
        answer->bytes.count = 0;
}

static void take_report(struct ls_reception *reception, struct ls_bytes message,
                        struct ls_buffer *answer)
{
    const struct ls_receiver *receiver = reception->launch->receiver;
    struct ls_report report;
    if (ls_wire_read(message, answer->arena, &report))
        reception->post.mailbox->lost++;
    else
        add_byte(answer, receiver->take_report(receiver->context, &report, answer->arena));
}

static void take_mail(void *context, enum ls_mail_kind kind, struct ls_bytes message,
                      struct ls_buffer *answer)
{
    struct ls_reception *reception = context;
    const struct ls_receiver *receiver = reception->launch->receiver;
    if (kind == LS_MAIL_NEWS) {
        reception->tally.first = reception->child->pid;
        ls_tally_line(&reception->tally, (const char *)message.data);
        if (reception->outer)
            ls_mailbox_send(reception->outer, kind, message, NULL);
    } else if (kind == LS_MAIL_NAMES) {
        answer_with_names(reception, message, answer);
    } else if (kind == LS_MAIL_EXCUSES) {
        answer_with_excuses(reception->launch, message, answer);
    } else if (kind == LS_MAIL_STANDING && receiver) {
        add_byte(answer, receiver->standing_of(receiver->context, (const char *)message.data));
    } else if (kind == LS_MAIL_REPORT && receiver) {
        take_report(reception, message, answer);
    }
}

ls_error ls_reception_open(struct ls_reception *reception, const struct ls_launch *launch,
                           const struct ls_child *child, const char *path)
{
    const struct ls_receiver *receiver = launch->receiver;
    *reception =
        (struct ls_reception){.launch = launch, .child = child, .tally.arena = launch->arena};
    if (receiver) {
        reception->tally.standing_of = receiver->standing_of;
        reception->tally.context = receiver->context;
    }
    ls_error error =
        ls_post_open(&reception->post, path,
                     receiver ? receiver->terms : (struct ls_suite_terms){0}, launch->arena);
    const char *outer = getenv(LS_RUN_VARIABLE);
    const char *colon = outer ? strchr(outer, ':') : NULL;
    /* A suite's verdicts say nothing without its rules. */
    if (!error && colon && !receiver)
        ls_mailbox_open(colon + 1, &reception->outer);
    return error;
}

void ls_reception_round(struct ls_reception *reception, uint32_t bell)
{
    const struct ls_receiver *receiver = reception->launch->receiver;
    ls_post_collect(&reception->post, take_mail, reception);
    if (receiver && receiver->tick)
        receiver->tick(receiver->context, &reception->tally.verdicts);
    if (!receiver && ls_system_monotonic_ns() - reception->last_named_ns > NAMER_IDLE_NS)
        ls_namer_stop(&reception->namer);
    ls_shared_wait_while(&reception->post.mailbox->bell, bell, receiver ? TICK_MS : IDLE_MS);
}

struct ls_verdicts ls_reception_close(struct ls_reception *reception)
{
    uint32_t lost = ls_post_close(&reception->post, take_mail, reception);
    ls_namer_stop(&reception->namer);
    ls_mailbox_unmap(reception->outer);
    reception->tally.first = reception->child->pid;
    ls_tally_finish(&reception->tally, lost);
    return reception->tally.verdicts;
}
