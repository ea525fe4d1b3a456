/* Answers `leakscan check`. All of it runs on the service thread, and never waits for a caller. */
#ifndef LS_RUNTIME_LIVE_CALLERS_H
#define LS_RUNTIME_LIVE_CALLERS_H

#include "runtime/task/service.h"

ls_error ls_callers_open(void);
void ls_callers_close(void);

/* Stores the descriptors to wait for, and returns how many. */
size_t ls_callers_list(int descriptors[LS_SERVICE_MOST_DESCRIPTORS]);

/* Takes in what has arrived, and makes at most one check. */
void ls_callers_serve(void);

#endif
