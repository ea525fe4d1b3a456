/* Threads, as the kernel sees them. */
#ifndef LS_OS_THREADS_H
#define LS_OS_THREADS_H

#include <stdatomic.h>

#include "scanner/base/arena.h"

uint64_t ls_thread_id(void);
/* Tells threads apart while they live; a new thread may get an ended one's. */
uintptr_t ls_thread_pointer(void);
bool ls_thread_has_ended(uint64_t id);
const char *ls_thread_name(int process, uint64_t id, struct ls_arena *arena);
unsigned ls_processor_count(void);

/* Sleeps while `*word` is `value`, for at most the given time. It may wake early. */
void ls_wait_while(_Atomic uint32_t *word, uint32_t value, int milliseconds);
void ls_wake_all(_Atomic uint32_t *word);

#endif
