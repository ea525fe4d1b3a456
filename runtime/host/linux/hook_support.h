/* What the portable hooks need inline from Linux. CMake puts this folder on the include path. */
#ifndef LS_RUNTIME_HOST_LINUX_HOOK_SUPPORT_H
#define LS_RUNTIME_HOST_LINUX_HOOK_SUPPORT_H

#include <time.h>

#include "cpu.h"
#include "runtime/host/linux/next.h"
#include "scanner/base/system.h"
#include "scanner/libc/glibc/chunk.h"

/* An ifunc resolver can call a hook before the loader has told us where this variable is. What is
 * read then lies at the thread pointer itself, so `thread` is placed where glibc has a zero.
 * The general model would call malloc on a thread's first use. */
extern __thread struct ls_own_storage {
    uintptr_t unused[LS_ZERO_WORD_AT_THREAD_POINTER];
    struct ls_thread *thread;
} ls_own __attribute__((tls_model("initial-exec"), visibility("hidden")));

LS_INLINE struct ls_thread *ls_current_thread(void)
{
    return ls_own.thread;
}

LS_INLINE void ls_set_current_thread(struct ls_thread *thread)
{
    ls_own.thread = thread;
}

/* Whether the runtime cannot start yet. If so, the hooks are now ready to forward. */
bool ls_is_too_early(void);

LS_INLINE bool ls_is_only_thread(void)
{
    return *ls_next.is_single_threaded;
}

LS_INLINE void *ls_real_malloc(size_t size)
{
    return ls_next.malloc(size);
}

LS_INLINE void *ls_real_realloc(void *block, size_t size)
{
    return ls_next.realloc(block, size);
}

LS_INLINE void ls_real_free(void *block)
{
    ls_next.free(block);
}

LS_INLINE const struct ls_chunk_header *ls_header_of(const void *block)
{
    return (const struct ls_chunk_header *)block - 1;
}

/* Whether the block's pages came from the kernel for it alone. */
LS_INLINE bool ls_has_own_mapping(const void *block)
{
    return ls_next.is_glibc && (ls_header_of(block)->size & LS_CHUNK_IS_MAPPED);
}

LS_INLINE int64_t ls_block_header_size(void)
{
    return ls_next.is_glibc ? sizeof(size_t) : 0;
}

/* The usable size where it takes no call, and else 0. It is a word too high with an own mapping. */
LS_INLINE size_t ls_quick_usable_size(const void *block)
{
    return LS_LIKELY(ls_next.is_glibc) ? ls_chunk_size(ls_header_of(block)) - sizeof(size_t) : 0;
}

/* How much of a block may be written, or `otherwise` if the allocator does not say. */
LS_INLINE size_t ls_usable_size(unsigned hook, void *block, size_t otherwise)
{
    if (LS_LIKELY(ls_next.is_glibc)) {
        /* The overhead of a mapped chunk differs between versions. */
        return LS_UNLIKELY(ls_has_own_mapping(block)) ? ls_next.usable_size(block)
                                                      : ls_quick_usable_size(block);
    }
    if (hook == LS_HOOK_PVALLOC)
        otherwise = ls_align_up(otherwise, ls_page_size());
    /* tcmalloc says 0 until its constructors have run. */
    size_t usable = ls_next.sized_hooks >> hook & 1 ? ls_next.usable_size(block) : 0;
    return usable ? usable : otherwise;
}

LS_INLINE uintptr_t ls_hook_address(enum ls_hook hook)
{
    if (hook < LS_HOOK_MALLOCX)
        return (uintptr_t)ls_malloc_hooks[hook];
    return (uintptr_t)(hook < LS_HOOK_NEW ? ls_extended_hooks[hook - LS_HOOK_MALLOCX]
                                          : ls_operator_hooks[hook - LS_HOOK_NEW]);
}

/* Without a system call. */
uint64_t ls_quick_monotonic_ns(void);

#endif
