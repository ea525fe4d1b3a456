/* What only macOS adds to threads.h. */
#ifndef LS_LIBC_DARWIN_THREAD_MEMORY_H
#define LS_LIBC_DARWIN_THREAD_MEMORY_H

#include "scanner/base/common.h"

/* The thread pointer for the address of a thread's keys, which is what the kernel knows. */
uintptr_t ls_thread_pointer_from_keys(uintptr_t keys);

#endif
