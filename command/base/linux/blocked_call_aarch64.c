/* By the time of the stop, the kernel has forgotten the call and overwritten its first argument. */
#include "command/base/linux/blocked_call.h"

long ls_interrupted_call(pid_t id, uintptr_t *second_argument)
{
    (void)id;
    *second_argument = 0;
    return -1;
}

void ls_repeat_interrupted_call(pid_t id, struct ls_range c_library)
{
    (void)id;
    (void)c_library;
}
