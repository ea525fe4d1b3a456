/* The data of kqueue's events can be had only through a private interface, so it is not read. */
#include "scanner/os/kernel_held.h"

ls_error ls_kernel_held_read(struct ls_kernel_held *held, int process, uint64_t thread,
                             struct ls_arena *arena)
{
    (void)process;
    (void)thread;
    (void)arena;
    *held = (struct ls_kernel_held){0};
    return NULL;
}
