/* The malloc family, and the typed twins that the system's libraries call since macOS 14.
 * libmalloc calls its own entry points. A hook that is only to forward must therefore call the very
 * function that it replaces. */
#include <errno.h>

#include "runtime/hooks/darwin/interpose.h"

#define RETURN_NEW(hook, size, real_call) LS_RETURN_NEW_IF(true, hook, size, real_call)

LS_INTERPOSE(void *, malloc, size_t size)
{
    RETURN_NEW(LS_HOOK_MALLOC, size, real_malloc(size));
}

LS_INTERPOSE_IF_PRESENT(void *, malloc_type_malloc, size_t size, uint64_t type)
{
    RETURN_NEW(LS_HOOK_MALLOC, size, real_malloc_type_malloc(size, type));
}

LS_INTERPOSE(void *, calloc, size_t count, size_t size)
{
    RETURN_NEW(LS_HOOK_CALLOC, count * size, real_calloc(count, size));
}

LS_INTERPOSE_IF_PRESENT(void *, malloc_type_calloc, size_t count, size_t size, uint64_t type)
{
    RETURN_NEW(LS_HOOK_CALLOC, count * size, real_malloc_type_calloc(count, size, type));
}

LS_INTERPOSE(void *, valloc, size_t size)
{
    RETURN_NEW(LS_HOOK_VALLOC, size, real_valloc(size));
}

LS_INTERPOSE_IF_PRESENT(void *, malloc_type_valloc, size_t size, uint64_t type)
{
    RETURN_NEW(LS_HOOK_VALLOC, size, real_malloc_type_valloc(size, type));
}

LS_INTERPOSE(void *, aligned_alloc, size_t alignment, size_t size)
{
    RETURN_NEW(LS_HOOK_ALIGNED_ALLOC, size, real_aligned_alloc(alignment, size));
}

LS_INTERPOSE_IF_PRESENT(void *, malloc_type_aligned_alloc, size_t alignment, size_t size,
                        uint64_t type)
{
    RETURN_NEW(LS_HOOK_ALIGNED_ALLOC, size, real_malloc_type_aligned_alloc(alignment, size, type));
}

LS_INLINE int leave_aligned(struct ls_call call, struct ls_hook_frame frame, int error,
                            void **result, size_t size)
{
    call.flags = ls_darwin.malloc_flags;
    if (call.thread)
        ls_leave_allocated(call, frame, error ? NULL : *result, size);
    LS_KEEP_FRAME();
    return error;
}

LS_INTERPOSE(int, posix_memalign, void **result, size_t alignment, size_t size)
{
    struct ls_call call = LS_ENTER_IF(true, LS_HOOK_POSIX_MEMALIGN);
    int error = real_posix_memalign(result, alignment, size);
    return leave_aligned(call, LS_HOOK_FRAME(), error, result, size);
}

LS_INTERPOSE_IF_PRESENT(int, malloc_type_posix_memalign, void **result, size_t alignment,
                        size_t size, uint64_t type)
{
    struct ls_call call = LS_ENTER_IF(true, LS_HOOK_POSIX_MEMALIGN);
    int error = real_malloc_type_posix_memalign(result, alignment, size, type);
    return leave_aligned(call, LS_HOOK_FRAME(), error, result, size);
}

LS_INTERPOSE(void, free, void *block)
{
    struct ls_call call = LS_ENTER_IF(block, LS_HOOK_FREE);
    if (call.thread)
        ls_release(call, LS_HOOK_FRAME(), block);
    else
        real_free(block);
}

void ls_free_recorded(void *block)
{
    hook_free(block);
}

LS_INTERPOSE_IF_PRESENT(void, malloc_type_free, void *block, uint64_t type)
{
    struct ls_call call = LS_ENTER_IF(block, LS_HOOK_FREE);
    if (call.thread)
        ls_release(call, LS_HOOK_FRAME(), block);
    else
        real_malloc_type_free(block, type);
}

LS_INTERPOSE(void *, realloc, void *block, size_t size)
{
    struct ls_call call = LS_ENTER_IF(true, LS_HOOK_REALLOC);
    return call.thread ? ls_resize(call, LS_HOOK_FRAME(), block, size) : real_realloc(block, size);
}

/* The type only chooses a part of the heap, and is dropped. */
LS_INTERPOSE_IF_PRESENT(void *, malloc_type_realloc, void *block, size_t size, uint64_t type)
{
    struct ls_call call = LS_ENTER_IF(true, LS_HOOK_REALLOC);
    return call.thread ? ls_resize(call, LS_HOOK_FRAME(), block, size)
                       : real_malloc_type_realloc(block, size, type);
}

LS_INLINE void *resize_or_free(struct ls_call call, struct ls_hook_frame frame, void *block,
                               size_t size)
{
    void *moved = ls_resize(call, frame, block, size);
    if (!moved && size) {
        hook_free(block);
        errno = ENOMEM;
    }
    return moved;
}

LS_INTERPOSE(void *, reallocf, void *block, size_t size)
{
    struct ls_call call = LS_ENTER_IF(true, LS_HOOK_REALLOC);
    return call.thread ? resize_or_free(call, LS_HOOK_FRAME(), block, size)
                       : real_reallocf(block, size);
}

/* Without these hooks their blocks would count as libmalloc's own, and never be reported. */
LS_INTERPOSE_AS(extern, "reallocarray$DARWIN_EXTSN", void *, reallocarray, void *block,
                size_t count, size_t size)
{
    size_t bytes = 0;
    bool fits = !__builtin_mul_overflow(count, size, &bytes);
    struct ls_call call = LS_ENTER_IF(fits, LS_HOOK_REALLOCARRAY);
    return call.thread ? ls_resize(call, LS_HOOK_FRAME(), block, bytes)
                       : real_reallocarray(block, count, size);
}

/* A product that overflows leaves the block alone, as in libmalloc. */
LS_INTERPOSE_AS(extern, "reallocarrayf$DARWIN_EXTSN", void *, reallocarrayf, void *block,
                size_t count, size_t size)
{
    size_t bytes = 0;
    bool fits = !__builtin_mul_overflow(count, size, &bytes);
    struct ls_call call = LS_ENTER_IF(fits, LS_HOOK_REALLOCARRAY);
    return call.thread ? resize_or_free(call, LS_HOOK_FRAME(), block, bytes)
                       : real_reallocarrayf(block, count, size);
}
