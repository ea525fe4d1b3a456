#include "command/live/target.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "command/live/reach.h"
#include "command/load/load.h"
#include "scanner/base/error.h"
#include "scanner/base/system.h"

enum { DEFAULT_TIMEOUT = 300, POLL_MS = 50, STOPPED_POLLS = 20 };

/* A process that has only just started, or replaced its program, may not be listening yet. */
#define STARTING_SECONDS 0.5

ls_error ls_parse_process_id(const char *text, pid_t *process, struct ls_arena *arena)
{
    char *end;
    long long pid = strtoll(text, &end, 10);
    if (*end || pid < 1 || pid > INT32_MAX)
        return ls_arena_format(arena, "'%s' is not a process id", text);
    *process = (pid_t)pid;
    return NULL;
}

ls_error ls_target_choose(struct ls_target *target, const struct ls_arguments *arguments)
{
    *target = (struct ls_target){.timeout = DEFAULT_TIMEOUT};
    ls_error error =
        ls_parse_process_id(arguments->operands.items[0], &target->pid, arguments->arena);
    return error ? error : ls_flag_seconds(arguments, "timeout", &target->timeout);
}

struct call {
    struct ls_target *target;
    struct ls_arena *arena;
    uint64_t start_ns;
    int connection, snapshot;
    unsigned stopped_polls;
    size_t received;
    uint8_t answer[LS_LIVE_MESSAGE_SIZE];
};

static double seconds_passed(const struct call *call)
{
    return (double)(ls_system_monotonic_ns() - call->start_ns) / 1e9;
}

/* The error of each step is words that follow "process 42 ". */
static ls_error reason_to_give_up(struct call *call)
{
    enum ls_process_state state = ls_process_state(call->target->pid);
    call->stopped_polls = state == LS_PROCESS_STOPPED ? call->stopped_polls + 1 : 0;
    call->target->has_ended = state == LS_PROCESS_GONE;
    if (call->target->has_ended)
        return "does not exist, or has ended";
    if (call->stopped_polls > STOPPED_POLLS)
        return "is stopped, and cannot answer until it is continued";
    return seconds_passed(call) > call->target->timeout ? "did not answer in time; see --timeout"
                                                        : NULL;
}

static ls_error dial(struct call *call)
{
    struct ls_target *target = call->target;
    for (;; ls_system_sleep_us(POLL_MS * 1000UL)) {
        target->pid = ls_process_behind(target->pid);
        int error = ls_error_number(ls_reach(target->pid, &call->connection));
        ls_error problem = call->connection < 0 ? reason_to_give_up(call) : NULL;
        if (call->connection >= 0 || problem)
            return problem;
        if (error != ENOENT && error != EAGAIN)
            return ls_arena_format(call->arena, "cannot be reached: %s", strerror(error));
        if (error == ENOENT && seconds_passed(call) > STARTING_SECONDS)
            return ls_arena_format(call->arena,
                                   "%s; start it with 'leakscan run --listen -- PROGRAM', or with "
                                   "leakscan linked or preloaded and listen=1 in LEAKSCAN_OPTIONS",
                                   ls_why_unreachable(target->pid));
    }
}

/* Gives false once the connection has ended. */
static bool receive(struct call *call)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof call->snapshot)];
    struct iovec piece = {call->answer + call->received, sizeof call->answer - call->received};
    struct msghdr header = {.msg_iov = &piece,
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};
    ssize_t got = recvmsg(call->connection, &header, MSG_DONTWAIT);
    if (got <= 0)
        return got < 0 && (errno == EAGAIN || errno == EINTR);
    call->received += (size_t)got;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&header);
    if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS)
        memcpy(&call->snapshot, CMSG_DATA(rights), sizeof call->snapshot);
    return true;
}

static ls_error converse(struct call *call, struct ls_live_message question)
{
    uint8_t bytes[LS_LIVE_MESSAGE_SIZE];
    ls_live_write(question, bytes);
    /* If this fails, a refusal may be waiting. */
    (void)send(call->connection, bytes, sizeof bytes, MSG_NOSIGNAL);
    while (call->received < sizeof call->answer) {
        ls_error problem = NULL;
        if (poll(&(struct pollfd){call->connection, POLLIN, 0}, 1, POLL_MS) <= 0) {
            problem = reason_to_give_up(call);
        } else if (!receive(call)) {
            call->target->has_ended = true;
            problem = "ended, or replaced its program, before it answered";
        }
        if (problem)
            return problem;
    }
    return NULL;
}

static ls_error load(const struct call *call, struct ls_report *report)
{
    struct ls_file_status status;
    if (ls_system_status(call->snapshot, &status) != 0 || status.kind != LS_FILE_REGULAR ||
        lseek(call->snapshot, 0, SEEK_SET) != 0)
        return "answered without a snapshot";
    return ls_load_snapshot_from(call->snapshot, "sent a bad snapshot", report, call->arena);
}

static ls_error understand(const struct call *call, struct ls_report *report)
{
    struct ls_live_message answer = ls_live_read((struct ls_bytes){call->answer, call->received});
    if (answer.kind == (report ? LS_LIVE_SNAPSHOT : LS_LIVE_RATE_IS_SET))
        return report ? load(call, report) : NULL;
    if (answer.kind == LS_LIVE_MALFORMED && !report)
        return "runs a version of leakscan that cannot sample";
    switch (answer.kind) {
    case LS_LIVE_NEEDS_EVERY_BLOCK:
        return "must record every block, for a profile or to tell its own from its parent's";
    case LS_LIVE_REFUSED:
        return "refused: only its own user or root may ask";
    case LS_LIVE_TURNED_OFF:
        return "has checks turned off, by detect_leaks=0 or __lsan_is_turned_off()";
    case LS_LIVE_FAILED:
        return ls_arena_format(call->arena, "could not make the check: %s",
                               answer.error ? strerror(answer.error)
                                            : "it ran out of memory, or the check was killed");
    case LS_LIVE_OTHER_VERSION:
        return "runs another version of leakscan; use the command that came with it";
    default:
        return "gave an answer that makes no sense";
    }
}

/* `report` is NULL unless the question is for a check. */
static ls_error ask(struct ls_target *target, struct ls_live_message question,
                    struct ls_report *report, struct ls_arena *arena)
{
    struct call call = {target, arena, ls_system_monotonic_ns(), -1, -1, 0, 0, {0}};
    ls_error problem = dial(&call);
    if (!problem)
        problem = converse(&call, question);
    if (!problem)
        problem = understand(&call, report);
    if (call.connection >= 0)
        close(call.connection);
    if (call.snapshot >= 0)
        close(call.snapshot);
    return problem ? ls_arena_format(arena, "process %d %s", (int)target->pid, problem) : NULL;
}

ls_error ls_target_ask(struct ls_target *target, enum ls_live_kind question,
                       struct ls_report *report, struct ls_arena *arena)
{
    return ask(target, (struct ls_live_message){.kind = question}, report, arena);
}

ls_error ls_target_set_rate(struct ls_target *target, uint32_t bytes, struct ls_arena *arena)
{
    return ask(target, (struct ls_live_message){.kind = LS_LIVE_SET_RATE, .rate = bytes}, NULL,
               arena);
}

int ls_status_of(const struct ls_report *report)
{
    if (report->problems.count)
        return LS_STATUS_INCOMPLETE;
    bool leaks = ls_report_total(report, LS_DIRECT).blocks > 0 ||
                 ls_report_total(report, LS_INDIRECT).blocks > 0;
    return leaks ? LS_STATUS_LEAKS : 0;
}

void ls_explain_live_status(struct ls_output *out)
{
    ls_write_text(out, "\nExit status, the first that applies:\n");
    ls_help_row(out, "2", "Bad arguments, or a file that cannot be written.");
    ls_help_row(out, "24", "The process cannot be reached, or the check is incomplete.");
    ls_help_row(out, "23", "The last check found leaks.");
}
