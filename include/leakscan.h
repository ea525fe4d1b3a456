/* leakscan's C API. Any thread may call these, any number of times, with or without
 * LEAKSCAN_REPORT. Counts leave out ignored, suppressed and baseline blocks. */
#ifndef LEAKSCAN_H
#define LEAKSCAN_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reports leaks. Returns the number of leaked blocks, or -1 if it could not check in full. */
long leakscan_check_now(void);

/* The same, for blocks that no earlier check found leaked. */
long leakscan_check_new(void);

/* Checks and writes a snapshot to `path`, silently. Returns 0, or -1 with errno set. */
int leakscan_save(const char *path);

/* Prints where the block around `pointer` was allocated, and what holds it. For a debugger. */
void leakscan_describe(const void *pointer);

/* The block that `pointer` points into, and what it reaches, is not a leak. */
void leakscan_ignore(const void *pointer);

/* Blocks that this thread allocates between the two calls are ignored. They nest. */
void leakscan_disable(void);
void leakscan_enable(void);

/* From now on, records a stack for about one allocation in `bytes`, or with 0 for every one.
 * Returns 0, or -1 with errno set. */
int leakscan_set_sample(size_t bytes);

/* Adds memory to scan for pointers, or removes what the same arguments added. */
void leakscan_add_root(const void *start, size_t size);
void leakscan_remove_root(const void *start, size_t size);

#ifdef __cplusplus
}
#endif

#endif
