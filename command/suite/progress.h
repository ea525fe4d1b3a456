/* A line at the foot of the terminal that the runner's output scrolls above. */
#ifndef LS_COMMAND_SUITE_PROGRESS_H
#define LS_COMMAND_SUITE_PROGRESS_H

/* Does nothing unless standard error is a terminal that this job has in the foreground. */
void ls_progress_show(const char *text);

/* Gives the whole terminal back. */
void ls_progress_end(void);

#endif
