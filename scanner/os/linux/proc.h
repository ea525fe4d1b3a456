/* Reading /proc. */
#ifndef LS_OS_LINUX_PROC_H
#define LS_OS_LINUX_PROC_H

#include "scanner/base/common.h"

/* Reads the start of a small file as a string. Returns its length, or a negated errno value. */
long ls_proc_read(char *text, size_t size, const char *path_format, ...) LS_PRINTF(3, 4);

/* Reads the digits at `*text`, after any blanks or "0x", and moves past them. */
uint64_t ls_proc_number(const char **text, unsigned base);

/* The decimal number after `label` at the start of one of the lines of `text`, or `otherwise`. */
uint64_t ls_proc_figure(const char *text, const char *label, uint64_t otherwise);

/* Visits the start of each line of a file that may be long. Gives false if reading failed. */
bool ls_proc_each_line(int fd, void (*visit)(void *context, const char *line), void *context);

/* Whether the running kernel is at least of this version. */
bool ls_kernel_is_at_least(unsigned major, unsigned minor);

/* Moves past `count` words. */
void ls_proc_skip(const char **text, unsigned count);

#endif
