/* Pointers that a process has handed to the kernel, and will be given back. */
#ifndef LS_OS_KERNEL_HELD_H
#define LS_OS_KERNEL_HELD_H

#include "scanner/base/vector.h"

struct ls_kernel_held {
    /* The data of epoll sets and POSIX timers, and the buffers and spilt results of io_uring. */
    LS_VECTOR(uintptr_t) words;
    bool has_pager; /* One of its descriptors is a userfaultfd. */
};

/* Of a process that does not run. `thread` is one of its own; either is 0 for the caller's. It
 * fails if the caller may not look.
 */
ls_error ls_kernel_held_read(struct ls_kernel_held *held, int process, uint64_t thread,
                             struct ls_arena *arena);

#endif
