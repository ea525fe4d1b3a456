/* What the portable hooks need inline from macOS. CMake puts this folder on the include path.
 * dyld interposes in every image but this one, so here the plain names are the real functions. */
#ifndef LS_RUNTIME_HOST_DARWIN_HOOK_SUPPORT_H
#define LS_RUNTIME_HOST_DARWIN_HOOK_SUPPORT_H

#include <malloc/malloc.h>
#include <pthread.h>
#include <stdlib.h>

#include "runtime/host/hooks.h"
#include "scanner/base/system.h"

/* A thread-local variable would call malloc at a thread's first use; a key never does. No key of
 * the program's is 0. */
extern pthread_key_t ls_thread_key;

LS_INLINE struct ls_thread *ls_current_thread(void)
{
    return ls_thread_key ? pthread_getspecific(ls_thread_key) : NULL;
}

LS_INLINE void ls_set_current_thread(struct ls_thread *thread)
{
    pthread_setspecific(ls_thread_key, thread);
}

/* dyld binds every image before it runs any of the program's code. */
LS_INLINE bool ls_is_too_early(void)
{
    return false;
}

/* The kernel starts the threads of work queues at any time. */
LS_INLINE bool ls_is_only_thread(void)
{
    return false;
}

LS_INLINE void *ls_real_malloc(size_t size)
{
    return malloc(size);
}

LS_INLINE void *ls_real_realloc(void *block, size_t size)
{
    return realloc(block, size);
}

LS_INLINE void ls_real_free(void *block)
{
    free(block);
}

/* libmalloc reuses even the largest blocks' pages. */
LS_INLINE bool ls_has_own_mapping(const void *block)
{
    (void)block;
    return false;
}

LS_INLINE int64_t ls_block_header_size(void)
{
    return 0;
}

/* It would take a call. */
LS_INLINE size_t ls_quick_usable_size(const void *block)
{
    (void)block;
    return 0;
}

/* How much of a block may be written, or `otherwise` if the allocator does not say. */
LS_INLINE size_t ls_usable_size(unsigned hook, void *block, size_t otherwise)
{
    (void)hook;
    size_t size = malloc_size(block);
    return size ? size : otherwise;
}

/* Several entry points count as one hook, so each hook has a stand-in address in this image. */
extern const char ls_hook_places[LS_HOOK_COUNT];

LS_INLINE uintptr_t ls_hook_address(enum ls_hook hook)
{
    return (uintptr_t)&ls_hook_places[hook];
}

LS_INLINE uint64_t ls_quick_monotonic_ns(void)
{
    return ls_system_monotonic_ns();
}

#endif
