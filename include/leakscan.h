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

/* A pool's objects are blocks of their own between the first of these calls and one of the others.
 * `pool` is any address that names the pool. Where leakscan is neither linked nor preloaded they do
 * nothing, so a library can make them without depending on it. */
#ifdef LEAKSCAN_DEFINES_THE_CALLS
#define LEAKSCAN_OPTIONAL __attribute__((visibility("default")))
#else
#define LEAKSCAN_OPTIONAL __attribute__((weak, visibility("default")))
#endif
/* GCC would otherwise warn that the calls read memory which has not been written yet. */
#if __GNUC__ >= 11
#define LEAKSCAN_UNREAD(position) __attribute__((access(none, position)))
#else
#define LEAKSCAN_UNREAD(position)
#endif
void leakscan_pool_alloc(const void *pool, const void *block, size_t size) LEAKSCAN_OPTIONAL
    LEAKSCAN_UNREAD(1) LEAKSCAN_UNREAD(2);
void leakscan_pool_free(const void *pool, const void *block) LEAKSCAN_OPTIONAL LEAKSCAN_UNREAD(1)
    LEAKSCAN_UNREAD(2);
void leakscan_pool_reset(const void *pool) LEAKSCAN_OPTIONAL LEAKSCAN_UNREAD(1);

#ifndef LEAKSCAN_DEFINES_THE_CALLS
#define leakscan_pool_alloc(pool, block, size)                    \
    (leakscan_pool_alloc ? leakscan_pool_alloc(pool, block, size) \
                         : ((void)(pool), (void)(block), (void)(size)))
#define leakscan_pool_free(pool, block) \
    (leakscan_pool_free ? leakscan_pool_free(pool, block) : ((void)(pool), (void)(block)))
#define leakscan_pool_reset(pool) (leakscan_pool_reset ? leakscan_pool_reset(pool) : (void)(pool))
#endif

#ifdef __cplusplus
}
#endif

#endif
