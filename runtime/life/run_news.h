/* Tells `leakscan run` or `suite` what becomes of each process, by scanner/protocol/run.h.
 * Outside a run these do nothing. They keep errno. */
#ifndef LS_RUNTIME_LIFE_RUN_NEWS_H
#define LS_RUNTIME_LIFE_RUN_NEWS_H

#include <stdbool.h>

/* Joins the run, if there is one. Gives false if it wants no check of this program. */
bool ls_tell_run_start(void);

void ls_tell_run_verdict(const char *verdict, int status);

/* Safe in a child of vfork. */
void ls_tell_run_event(int pid, const char *event, const char *program);

#endif
