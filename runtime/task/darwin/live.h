/* What only macOS adds to service.h and listener.h. A thread cannot have descriptors of its own
 * here, and a socket cannot do without a file. */
#ifndef LS_RUNTIME_TASK_DARWIN_LIVE_H
#define LS_RUNTIME_TASK_DARWIN_LIVE_H

#include "scanner/base/common.h"

/* Moves a new descriptor out of the program's way and makes it non-blocking. It passes on a negated
 * errno value. */
int ls_service_adopt(int fd);

/* Whether the descriptor is the service's, which the program must then not close. */
bool ls_service_owns(int fd);

/* Removes the file of this process's socket, if it has one. */
void ls_listener_remove(void);

#endif
