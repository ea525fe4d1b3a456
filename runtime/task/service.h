/* The one thread that leakscan may keep in a process. It has its own descriptors, takes none of
 * the program's signals, follows changes of user and never keeps the process alive. Checks neither
 * stop nor scan it, so outside its own checks it must leave leakscan's memory and records alone. */
#ifndef LS_RUNTIME_TASK_SERVICE_H
#define LS_RUNTIME_TASK_SERVICE_H

#include "scanner/base/common.h"

enum { LS_SERVICE_MOST_DESCRIPTORS = 64 };

/* Runs `prepare` on the new thread and waits for it; the thread then repeats `step`. Call
 * it again in a forked child.  */
ls_error ls_service_start(ls_error (*prepare)(void), void (*step)(void));

/* Its id and its stack; 0 and empty if there is none. */
uint64_t ls_service_thread(void);
struct ls_range ls_service_stack(void);

/* Ends the present or the next wait. For any thread, also in a signal handler. */
void ls_service_wake(void);

/* The number of the signal with this name, with or without "SIG", or 0. */
int ls_signal_by_name(const char *name);

/* The rest is for the service thread. Descriptors come as in system.h. */

/* The last call of the last step. */
void ls_service_end(void);

/* Waits until one of the descriptors can be read. It may return early. */
void ls_service_wait(const int *descriptors, size_t count, int milliseconds);

/* An empty file that has no name. */
int ls_service_scratch_file(void);

/* A duplicate of one of the program's descriptors. */
int ls_service_borrow(int descriptor);

#endif
