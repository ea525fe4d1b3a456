/* Tells `leakscan run` what becomes of each process, by scanner/protocol/run.h.
 * Outside a run these do nothing. They keep errno. */
#ifndef LS_RUNTIME_LIFE_RUN_NEWS_H
#define LS_RUNTIME_LIFE_RUN_NEWS_H

void ls_tell_run_verdict(const char *verdict, int status);

/* Safe in a child of vfork. It is lost if the process has no descriptor left. */
void ls_tell_run_event(int pid, const char *event, const char *program);

#endif
