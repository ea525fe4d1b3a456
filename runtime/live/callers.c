#include "runtime/live/callers.h"

#include <errno.h>
#include <string.h>

#include "runtime/check/check.h"
#include "runtime/live/listener.h"
#include "runtime/record/sampling.h"
#include "scanner/base/error.h"
#include "scanner/base/system.h"
#include "scanner/protocol/live.h"

enum { MOST_CALLERS = LS_SERVICE_MOST_DESCRIPTORS - 1, RETRY_US = 100000 };

#define PATIENCE_NS 5000000000ULL

struct caller {
    int connection;
    uint64_t deadline;
    size_t received;
    uint8_t question[LS_LIVE_MESSAGE_SIZE];
};

static int listener;
/* Oldest first. */
static struct caller callers[MOST_CALLERS];
static size_t caller_count;

ls_error ls_callers_open(void)
{
    caller_count = 0;
    listener = ls_listener_open();
    return listener < 0 ? ls_error_from(listener) : NULL;
}

size_t ls_callers_list(int descriptors[LS_SERVICE_MOST_DESCRIPTORS])
{
    for (size_t i = 0; i < caller_count; i++)
        descriptors[i] = callers[i].connection;
    descriptors[caller_count] = listener;
    return caller_count + 1;
}

static void answer(int connection, enum ls_live_kind kind, int error, int snapshot)
{
    uint8_t bytes[LS_LIVE_MESSAGE_SIZE];
    ls_live_write((struct ls_live_message){kind, (uint16_t)error, 0}, bytes);
    ls_connection_send(connection, (struct ls_bytes){bytes, sizeof bytes}, snapshot);
}

static void check_for(int connection, enum ls_live_kind question)
{
    int file = ls_service_scratch_file();
    if (file < 0) {
        answer(connection, LS_LIVE_FAILED, -file, -1);
        return;
    }
    struct ls_check_outcome outcome =
        ls_check(&(struct ls_check_request){.caller = LS_CALLER(),
                                            .only_new = question == LS_LIVE_ASK_NEW,
                                            .remembers = question != LS_LIVE_ASK_PEEK,
                                            .snapshot_fd = file});
    struct ls_file_status status = {0};
    ls_system_status(file, &status);
    if (outcome.skipped)
        answer(connection, LS_LIVE_TURNED_OFF, 0, -1);
    else if (outcome.save_error || !status.size)
        answer(connection, LS_LIVE_FAILED, ls_error_number(outcome.save_error), -1);
    else
        answer(connection, LS_LIVE_SNAPSHOT, 0, file);
    ls_system_close(file);
}

static void dismiss(size_t index)
{
    ls_system_close(callers[index].connection);
    memmove(&callers[index], &callers[index + 1], (--caller_count - index) * sizeof *callers);
}

void ls_callers_close(void)
{
    while (caller_count)
        dismiss(0);
    ls_system_close(listener);
}

/* Gives false if the caller has not finished its question, and still may. */
static bool hear(struct caller *caller)
{
    long got = ls_system_read(caller->connection, caller->question + caller->received,
                              sizeof caller->question - caller->received);
    caller->received += got > 0 ? (size_t)got : 0;
    if (caller->received < sizeof caller->question && (got > 0 || got == -EAGAIN) &&
        ls_system_monotonic_ns() < caller->deadline)
        return false;
    struct ls_live_message message =
        ls_live_read((struct ls_bytes){caller->question, caller->received});
    enum ls_live_kind kind = message.kind;
    if (kind == LS_LIVE_SET_RATE)
        answer(caller->connection,
               ls_sampling_set_rate(message.rate) ? LS_LIVE_NEEDS_EVERY_BLOCK : LS_LIVE_RATE_IS_SET,
               0, -1);
    else if (!ls_live_is_question(kind))
        answer(caller->connection, kind == LS_LIVE_OTHER_VERSION ? kind : LS_LIVE_MALFORMED, 0, -1);
    else if (!ls_connection_is_abandoned(caller->connection))
        check_for(caller->connection, kind);
    return true;
}

static void admit(void)
{
    bool may_ask;
    int connection = ls_listener_accept(listener, &may_ask);
    /* The listener stays ready while there is no descriptor to accept with. */
    if (connection < 0 && connection != -EAGAIN)
        ls_system_sleep_us(RETRY_US);
    if (connection < 0)
        return;
    if (!may_ask) {
        answer(connection, LS_LIVE_REFUSED, 0, -1);
        ls_system_close(connection);
        return;
    }
    if (caller_count == MOST_CALLERS)
        dismiss(0);
    callers[caller_count++] = (struct caller){.connection = connection,
                                              .deadline = ls_system_monotonic_ns() + PATIENCE_NS};
}

/* Nobody is admitted while a question waits, so only a silent caller can lose its place. */
void ls_callers_serve(void)
{
    for (size_t i = 0; i < caller_count; i++) {
        if (hear(&callers[i])) {
            dismiss(i);
            return;
        }
    }
    admit();
}
