/* What only glibc's own callers need of the threads of this process. */
#ifndef LS_LIBC_GLIBC_OWN_THREADS_H
#define LS_LIBC_GLIBC_OWN_THREADS_H

/* A byte that is not 0 while no second thread has been started. Before glibc 2.32 it is always 0.
 */
const char *ls_single_threaded_flag(void);

/* The count of threads whose last ends the process, or NULL. */
unsigned *ls_thread_count(void);

#endif
