/* For a task or thread that has a table of descriptors to itself. */
#ifndef LS_RUNTIME_TASK_LINUX_DESCRIPTORS_H
#define LS_RUNTIME_TASK_LINUX_DESCRIPTORS_H

/* A copy of a descriptor would keep a connection open that the program has closed. `kept` may be
 * -1. A descriptor for /proc is kept as well. */
void ls_close_all_but(int kept);

#endif
