/* What only glibc's own callers need of the threads of this process. */
#ifndef LS_LIBC_GLIBC_OWN_THREADS_H
#define LS_LIBC_GLIBC_OWN_THREADS_H

#include <stdint.h>

/* A byte that is not 0 while no second thread has been started. Before glibc 2.32 it is always 0.
 */
const char *ls_single_threaded_flag(void);

/* The count of threads whose last ends the process, or NULL. */
unsigned *ls_thread_count(void);

/* The new thread whose handle pthread_create has just stored at `place`. That is read only by the
 * kernel, for the thread may have unmapped it. Gives 0 if a newer thread is in the way. */
uintptr_t ls_thread_stored_at(const void *place);

#endif
