/* The memory through which the processes of a run talk to the command that started it. A process
 * maps it at its start. From then on it needs no descriptor, no path and no system call but to wait
 * and to wake, so nothing that the program does to itself cuts it off. There is no lock, since any
 * process may die at any moment. docs/dev/runs.md has the whole story. */
#ifndef LS_PROTOCOL_MAILBOX_H
#define LS_PROTOCOL_MAILBOX_H

#include <stdatomic.h>

#include "scanner/base/output.h"

/* Raise the number whenever anything here or in scanner/protocol/run.h changes. */
#define LS_MAILBOX_TAG "leakscan " LEAKSCAN_VERSION " mailbox 1"

enum { LS_MAILBOX_SLOTS = 64, LS_SLOT_BYTES = 8192 };

enum ls_mail_kind {
    LS_MAIL_NEWS,     /* A line of scanner/protocol/run.h. No answer. */
    LS_MAIL_STANDING, /* A program's path. The answer is one byte, an enum ls_standing. */
    LS_MAIL_NAMES,    /* The questions of scanner/protocol/wire.h. */
    LS_MAIL_EXCUSES,  /* The baseline's path comes first. If it is not the run's, the answer is
                         empty. */
    LS_MAIL_REPORT,   /* A process's last report. The answer is one byte: whether it is to fail. */
};

/* A slot's state is one of these, plus LS_SLOT_USE for each time that it was taken. A long message
 * and its answer go through one slot in pieces, which the two sides take turns to acknowledge. */
enum { LS_SLOT_FREE, LS_SLOT_TAKEN, LS_SLOT_POSTED, LS_SLOT_ANSWERED, LS_SLOT_USE };

struct ls_slot {
    _Atomic uint32_t state;
    uint32_t kind, size;
    bool continues, wants_answer;
    uint64_t order;
};

/* What a suite asks of its processes. */
struct ls_suite_terms {
    bool has_patterns; /* Only the command can tell a program's standing. */
    bool fails_tests;
    bool wants_inventory; /* Reports are to cover live blocks too, as snapshots do. */
};

struct ls_mailbox {
    char tag[48];
    struct ls_suite_terms terms;
    _Atomic uint32_t bell;       /* Raised to wake the command. */
    _Atomic uint32_t pulse;      /* Raised by the command whenever it is awake. Never 0. */
    _Atomic uint32_t dead_pulse; /* The pulse at which a sender gave up. No other need wait then. */
    _Atomic uint32_t lost;       /* Messages that were given up. */
    atomic_bool closed;
    _Atomic uint64_t next_order;
    struct ls_slot slots[LS_MAILBOX_SLOTS];
    uint8_t data[LS_MAILBOX_SLOTS][LS_SLOT_BYTES];
};

/* `address` is a file's path, or the number of a System V segment. This checks no tag. */
ls_error ls_mailbox_map(const char *address, struct ls_mailbox **mailbox);
ls_error ls_mailbox_open(const char *address, struct ls_mailbox **mailbox);
void ls_mailbox_unmap(struct ls_mailbox *mailbox);

void ls_mailbox_ring(struct ls_mailbox *mailbox);

/* Waits for an answer unless `answer` is NULL. Safe in a signal handler and a child of vfork. */
ls_error ls_mailbox_send(struct ls_mailbox *mailbox, enum ls_mail_kind kind,
                         struct ls_bytes message, struct ls_buffer *answer);

#endif
