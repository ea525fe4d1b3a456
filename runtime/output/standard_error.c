/* A spare descriptor is taken only when the program lets go of its own. A spare pipe would keep
 * the reader of a daemon's output waiting, so it is given up again unless an exit follows soon. */
#include "runtime/output/standard_error.h"

#include "runtime/host/platform.h"
#include "runtime/options/settings.h"
#include "runtime/stacks/own_stack.h"
#include "runtime/task/task.h"
#include "scanner/base/system.h"
#include "scanner/os/lock.h"

enum { GRACE_MS = 250 };
enum lease { NO_LEASE, LEASED };

static struct ls_file_status original;
static bool exists;
static atomic_int spare = -1;
static _Atomic uint32_t lease;

void ls_standard_error_note(void)
{
    exists = ls_system_status(2, &original) == 0;
}

bool ls_is_standard_error(int fd)
{
    struct ls_file_status status;
    return exists && ls_system_status(fd, &status) == 0 && status.device == original.device &&
           status.inode == original.inode;
}

static void give_up_spare(void)
{
    int fd = atomic_exchange(&spare, -1);
    if (ls_is_standard_error(fd))
        ls_system_close(fd);
}

static void end_lease_later(void)
{
    ls_wait_while(&lease, LEASED, GRACE_MS);
    if (atomic_exchange(&lease, NO_LEASE) == LEASED)
        give_up_spare();
}

void ls_standard_error_is_going(bool replaced, uintptr_t exit_function)
{
    /* In a suite no report is written at exit. */
    if (ls_settings.in_suite)
        return;
    /* A child of vfork shares these variables, but not the descriptors. */
    if (ls_locks_are_inherited() || ls_is_standard_error(spare) || !ls_is_standard_error(2))
        return;
    bool first_process = ls_system_pid() == ls_settings.pid;
    bool exiting = ls_settings.check_at_exit && ls_is_called_from(exit_function) == LS_YES;
    bool for_good = exiting || (original.kind != LS_FILE_PIPE && first_process);
    if (!for_good && (replaced || !first_process || !ls_settings.check_at_exit))
        return;
    spare = ls_system_spare_descriptor(2);
    if (for_good)
        return;
    lease = LEASED;
    if (!ls_settings.options.subprocesses || !ls_task_in_background(end_lease_later))
        give_up_spare();
}

int ls_standard_error(bool for_good)
{
    if (for_good && atomic_exchange(&lease, NO_LEASE) == LEASED)
        ls_wake_all(&lease);
    if (for_good)
        ls_task_end_background();
    const int candidates[] = {2, spare, 1};
    for (size_t i = 0; i < LS_COUNT_OF(candidates); i++)
        if (ls_is_standard_error(candidates[i]))
            return candidates[i];
    return -1;
}

void ls_standard_error_before_exec(void)
{
    if (ls_locks_are_inherited())
        return;
    if (atomic_exchange(&lease, NO_LEASE) == LEASED)
        give_up_spare();
    ls_task_end_background();
}

void ls_standard_error_after_fork(void)
{
    lease = NO_LEASE;
    if (spare >= 0 && original.kind != LS_FILE_REGULAR)
        give_up_spare();
}
