/* The malloc family. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "runtime/record/unsampled.h"
#include "scanner/libc/glibc/loader_state.h"

static void *hook_malloc(size_t size)
{
    LS_RETURN_IF_UNSAMPLED(NULL, size, ls_next.malloc(size), true, true);
    LS_ALLOCATE(LS_HOOK_MALLOC, size, ls_next.malloc_flags, ls_next.malloc(size));
    return block;
}

static void *hook_calloc(size_t count, size_t size)
{
    if (LS_UNLIKELY(size == LS_LOADERS_VERSION_SIZE) &&
        ls_range_has(ls_next.loader, (uintptr_t)__builtin_return_address(0)))
        ls_settle_late_operators();
    LS_RETURN_IF_UNSAMPLED(NULL, count * size, ls_next.calloc(count, size), false, true);
    LS_ALLOCATE(LS_HOOK_CALLOC, count * size, 0, ls_next.calloc(count, size));
    return block;
}

static void *hook_aligned_alloc(size_t alignment, size_t size)
{
    LS_ALLOCATE(LS_HOOK_ALIGNED_ALLOC, size, ls_next.malloc_flags,
                ls_next.aligned_alloc(alignment, size));
    return block;
}

static void *hook_memalign(size_t alignment, size_t size)
{
    LS_ALLOCATE(LS_HOOK_MEMALIGN, size, 0, ls_next.memalign(alignment, size));
    return block;
}

static void *hook_valloc(size_t size)
{
    LS_ALLOCATE(LS_HOOK_VALLOC, size, 0, ls_next.valloc(size));
    return block;
}

static void *hook_pvalloc(size_t size)
{
    LS_ALLOCATE(LS_HOOK_PVALLOC, size, LS_BLOCK_WHOLE_PAGES, ls_next.pvalloc(size));
    return block;
}

static int hook_posix_memalign(void **result, size_t alignment, size_t size)
{
    int error = 0;
    LS_ALLOCATE(LS_HOOK_POSIX_MEMALIGN, size, ls_next.malloc_flags,
                (error = ls_next.posix_memalign(result, alignment, size)) ? NULL : *result);
    return error;
}

static void *hook_realloc(void *block, size_t size)
{
    LS_RETURN_IF_UNSAMPLED(block, size, ls_next.realloc(block, size), !block, true);
    return ls_resize(LS_ENTER(LS_HOOK_REALLOC), LS_HOOK_FRAME(), block, size);
}

static void *hook_reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        errno = ENOMEM;
        return NULL;
    }
    /* The C library's own calls realloc by name, which may be the program's. */
    void *(*volatile by_name)(void *, size_t) = realloc;
    if (ls_is_relocated() && by_name != hook_realloc)
        return by_name(block, bytes);
    return ls_resize(LS_ENTER(LS_HOOK_REALLOCARRAY), LS_HOOK_FRAME(), block, bytes);
}

static void hook_free(void *block)
{
    if (block && !ls_free_unsampled(__builtin_frame_address(0), block))
        ls_release(LS_ENTER(LS_HOOK_FREE), LS_HOOK_FRAME(), block);
}

#define EXPORT_AS(name, hook) LS_HOOK_EXPORT __typeof__(hook)(name) __attribute__((alias(#hook)))

EXPORT_AS(malloc, hook_malloc);
EXPORT_AS(calloc, hook_calloc);
EXPORT_AS(realloc, hook_realloc);
EXPORT_AS(reallocarray, hook_reallocarray);
EXPORT_AS(posix_memalign, hook_posix_memalign);
EXPORT_AS(aligned_alloc, hook_aligned_alloc);
EXPORT_AS(memalign, hook_memalign);
EXPORT_AS(valloc, hook_valloc);
EXPORT_AS(pvalloc, hook_pvalloc);
EXPORT_AS(free, hook_free);

#define ADDRESS(hook) ((void (*)(void))(hook))

void (*const ls_malloc_hooks[LS_HOOK_MALLOCX])(void) = {
    [LS_HOOK_MALLOC] = ADDRESS(hook_malloc),
    [LS_HOOK_CALLOC] = ADDRESS(hook_calloc),
    [LS_HOOK_REALLOC] = ADDRESS(hook_realloc),
    [LS_HOOK_REALLOCARRAY] = ADDRESS(hook_reallocarray),
    /* Frames are told apart by their addresses. */
    [LS_HOOK_FIRST_REALLOC] = ADDRESS((const char *)hook_realloc + 1),
    [LS_HOOK_FIRST_REALLOCARRAY] = ADDRESS((const char *)hook_reallocarray + 1),
    [LS_HOOK_POSIX_MEMALIGN] = ADDRESS(hook_posix_memalign),
    [LS_HOOK_ALIGNED_ALLOC] = ADDRESS(hook_aligned_alloc),
    [LS_HOOK_MEMALIGN] = ADDRESS(hook_memalign),
    [LS_HOOK_VALLOC] = ADDRESS(hook_valloc),
    [LS_HOOK_PVALLOC] = ADDRESS(hook_pvalloc),
    [LS_HOOK_FREE] = ADDRESS(hook_free),
};

/* A program that wraps malloc often reaches glibc's by these names. Where another allocator is in
 * use, they belong to a heap that is not the one being recorded. */
#define GLIBC_NAME(type, name, parameters, ...)                                        \
    LS_HOOK_EXPORT type __libc_##name parameters;                                      \
    type __libc_##name parameters                                                      \
    {                                                                                  \
        ls_start();                                                                    \
        return (ls_next.is_glibc ? hook_##name : LS_NEXT(__libc_##name))(__VA_ARGS__); \
    }

GLIBC_NAME(void *, malloc, (size_t size), size)
GLIBC_NAME(void *, calloc, (size_t count, size_t size), count, size)
GLIBC_NAME(void *, realloc, (void *block, size_t size), block, size)
GLIBC_NAME(void *, memalign, (size_t alignment, size_t size), alignment, size)
GLIBC_NAME(void *, valloc, (size_t size), size)
GLIBC_NAME(void *, pvalloc, (size_t size), size)
GLIBC_NAME(void, free, (void *block), block)
