/* Reading /proc. */
#ifndef LS_OS_LINUX_PROC_H
#define LS_OS_LINUX_PROC_H

#include "scanner/base/common.h"

/* Reads the start of a small file as a string. Returns its length, or a negated errno value. */
long ls_proc_read(char *text, size_t size, const char *path_format, ...) LS_PRINTF(3, 4);

/* Reads the digits at `*text`, after any blanks or "0x", and moves past them. */
uint64_t ls_proc_number(const char **text, unsigned base);

/* Moves past `count` words. */
void ls_proc_skip(const char **text, unsigned count);

#endif
