#include "scanner/protocol/mailbox.h"

#include <fcntl.h>
#include <string.h>

#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/os/sharing.h"

enum { NAP_MS = 20, PATIENCE_MS = 20000, NS_PER_MS = 1000000 };

static const char gone[] = "the leakscan command that started the run does not answer";

static ls_error share(struct ls_mailbox *mailbox, const char *address)
{
    if (*address != '/') {
        unsigned id = 0;
        for (; *address >= '0' && *address <= '9'; address++)
            id = id * 10 + (unsigned)(*address - '0');
        return ls_share_segment(mailbox, sizeof *mailbox, (int)id);
    }
    int fd = ls_system_open(address, O_RDWR | O_NOFOLLOW | O_NONBLOCK, 0);
    if (fd < 0)
        return ls_error_from(fd);
    struct ls_file_status file;
    bool fits = ls_system_status(fd, &file) == 0 && file.size >= sizeof *mailbox;
    ls_error error = fits ? ls_share_file(mailbox, sizeof *mailbox, fd) : "the file is too short";
    ls_system_close(fd);
    return error;
}

ls_error ls_mailbox_map(const char *address, struct ls_mailbox **mailbox)
{
    /* As memory of our own, it is no root. */
    struct ls_mailbox *mapped = ls_memory_map(sizeof *mapped);
    ls_error error = mapped ? share(mapped, address) : "out of memory";
    if (error)
        ls_mailbox_unmap(mapped);
    *mailbox = error ? NULL : mapped;
    return error;
}

ls_error ls_mailbox_open(const char *address, struct ls_mailbox **mailbox)
{
    ls_error error = ls_mailbox_map(address, mailbox);
    if (error || !memcmp((*mailbox)->tag, LS_MAILBOX_TAG, sizeof LS_MAILBOX_TAG))
        return error;
    ls_mailbox_unmap(*mailbox);
    *mailbox = NULL;
    return "the leakscan command and the runtime are not of the same version";
}

void ls_mailbox_unmap(struct ls_mailbox *mailbox)
{
    if (mailbox)
        ls_memory_unmap(mailbox, sizeof *mailbox);
}

void ls_mailbox_ring(struct ls_mailbox *mailbox)
{
    mailbox->bell++;
    ls_shared_wake_all(&mailbox->bell);
}

struct sender {
    struct ls_mailbox *mailbox;
    struct ls_slot *slot;
    uint8_t *data;
    uint32_t state; /* The slot's, as long as it is this sender's turn. */
    uint32_t pulse;
    uint64_t silence_ms;
};

/* Gives false when waiting is of no more use. Time spent stopped does not count as silence. */
static bool wait_a_while(struct sender *sender, _Atomic uint32_t *word, uint32_t value)
{
    struct ls_mailbox *mailbox = sender->mailbox;
    uint32_t pulse = mailbox->pulse;
    if (pulse != sender->pulse)
        sender->silence_ms = 0;
    sender->pulse = pulse;
    if (sender->silence_ms > PATIENCE_MS)
        mailbox->dead_pulse = pulse;
    if (mailbox->closed || mailbox->dead_pulse == pulse)
        return false;
    uint64_t start = ls_system_monotonic_ns();
    ls_mailbox_ring(mailbox);
    ls_shared_wait_while(word, value, NAP_MS);
    sender->silence_ms += ls_min((ls_system_monotonic_ns() - start) / NS_PER_MS, NAP_MS);
    return true;
}

static bool take_slot(struct sender *sender)
{
    struct ls_mailbox *mailbox = sender->mailbox;
    for (;;) {
        uint32_t pulse = mailbox->pulse;
        for (size_t at = 0; at < LS_MAILBOX_SLOTS; at++) {
            sender->slot = &mailbox->slots[at];
            sender->data = mailbox->data[at];
            uint32_t state = sender->slot->state;
            sender->state = state + LS_SLOT_USE + LS_SLOT_TAKEN;
            if (state % LS_SLOT_USE == LS_SLOT_FREE &&
                atomic_compare_exchange_strong(&sender->slot->state, &state, sender->state))
                return true;
        }
        if (!wait_a_while(sender, &mailbox->pulse, pulse))
            return false;
    }
}

/* Fails if the command has taken the slot back, thinking the sender dead. */
static bool hand_over(struct sender *sender, uint32_t stage)
{
    uint32_t expected = sender->state;
    sender->state += stage - sender->state % LS_SLOT_USE;
    return atomic_compare_exchange_strong(&sender->slot->state, &expected, sender->state);
}

static bool post(struct sender *sender)
{
    sender->slot->order = sender->mailbox->next_order++;
    return hand_over(sender, LS_SLOT_POSTED);
}

static bool await_turn(struct sender *sender)
{
    uint32_t posted = sender->state;
    while (sender->slot->state == posted)
        if (!wait_a_while(sender, &sender->slot->state, posted))
            return false;
    sender->state += LS_SLOT_ANSWERED - LS_SLOT_POSTED;
    return sender->slot->state == sender->state;
}

static bool send_pieces(struct sender *sender, struct ls_bytes rest)
{
    for (;;) {
        size_t size = ls_min(rest.size, LS_SLOT_BYTES);
        memcpy(sender->data, rest.data, size);
        rest = (struct ls_bytes){rest.data + size, rest.size - size};
        sender->slot->size = (uint32_t)size;
        sender->slot->continues = rest.size;
        if (!post(sender))
            return false;
        if (!rest.size)
            return true;
        if (!await_turn(sender))
            return false;
    }
}

static bool receive_pieces(struct sender *sender, struct ls_buffer *answer)
{
    while (await_turn(sender)) {
        size_t size = ls_min(sender->slot->size, LS_SLOT_BYTES);
        if (size && LS_RESERVE(answer->arena, &answer->bytes, size)) {
            memcpy(answer->bytes.items + answer->bytes.count, sender->data, size);
            answer->bytes.count += size;
        }
        if (!sender->slot->continues)
            return hand_over(sender, LS_SLOT_FREE);
        if (!post(sender))
            return false;
    }
    return false;
}

ls_error ls_mailbox_send(struct ls_mailbox *mailbox, enum ls_mail_kind kind,
                         struct ls_bytes message, struct ls_buffer *answer)
{
    struct sender sender = {.mailbox = mailbox};
    bool sent = !mailbox->closed && take_slot(&sender);
    if (sent) {
        sender.slot->kind = kind;
        sender.slot->wants_answer = answer;
        sent = send_pieces(&sender, message) && (!answer || receive_pieces(&sender, answer));
    }
    if (!sent) {
        mailbox->lost += !mailbox->closed;
        return gone;
    }
    /* News is left to lie until the slots fill up, which spares a switch to the command. */
    if (!answer && sender.slot >= &mailbox->slots[LS_MAILBOX_SLOTS / 2])
        ls_mailbox_ring(mailbox);
    return answer && answer->arena->failed ? "out of memory" : NULL;
}
