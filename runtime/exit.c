/* The check at exit, and the status that follows from it. */
#include <stdlib.h>

#include "report/run_protocol.h"
#include "runtime/check/check.h"
#include "runtime/exit.h"
#include "runtime/runtime.h"
#include "runtime/settings.h"
#include "scanner/base/system.h"

/* The process that has made its last check. A forked child makes its own. */
static atomic_int finished_pid;

static void tell_run(const char *verdict, int status)
{
    if (!ls_settings.verdict_path)
        return;
    char line[64];
    size_t length = ls_format(line, sizeof line, "%d %s %d\n", ls_system_pid(), verdict, status);
    ls_check_append(ls_settings.verdict_path, line, length);
}

static int status_after(struct ls_check_outcome outcome)
{
    int leak_status = (int)ls_settings.options.exitcode;
    bool failed = outcome.incomplete || outcome.save_error;
    int status = failed && leak_status ? LS_STATUS_INCOMPLETE : 0;
    if (!failed && outcome.leaked_blocks)
        status = leak_status;
    const char *verdict = outcome.leaked_blocks ? LS_VERDICT_LEAKS : LS_VERDICT_CLEAN;
    if (failed || outcome.skipped)
        verdict = failed ? LS_VERDICT_INCOMPLETE : LS_VERDICT_OFF;
    tell_run(verdict, status);
    return status;
}

int ls_last_check(int status, struct ls_caller caller, bool asked_by_program)
{
    int pid = ls_system_pid();
    if (ls_runtime.mode != LS_RECORDING || atomic_exchange(&finished_pid, pid) == pid)
        return status;
    struct ls_check_request request = {.caller = caller,
                                       .prints = true,
                                       .says_when_clean = !asked_by_program,
                                       .is_last = !asked_by_program,
                                       .saves_by_option = true,
                                       .snapshot_fd = -1};
    struct ls_check_outcome outcome = {.skipped = true};
    if (asked_by_program || ls_settings.check_at_exit)
        outcome = ls_check(&request);
    int verdict = status_after(outcome);

    /* Under `leakscan run` a descendant must not fail the script or build that it is part of. */
    bool keeps_status = ls_settings.verdict_path && pid != ls_settings.run_pid;
    if (!verdict || keeps_status || (status & 0xff))
        return status;
    if (ls_settings.options.abort_on_error && outcome.leaked_blocks)
        abort();
    return verdict;
}
