/* The entry points that a stack can begin with: a constant, the name shown, and the linker's name
 * where that differs. */
#ifndef LS_RUNTIME_HOST_HOOKS_H
#define LS_RUNTIME_HOST_HOOKS_H

/* clang-format off */
#define LS_HOOKS(ROW)                                                                    \
    ROW(LS_HOOK_MALLOC, "malloc", "")                                                    \
    ROW(LS_HOOK_CALLOC, "calloc", "")                                                    \
    ROW(LS_HOOK_REALLOC, "realloc", "")                                                  \
    ROW(LS_HOOK_REALLOCARRAY, "reallocarray", "")                                        \
    /* The same two of NULL, which Valgrind's suppressions know as malloc. */            \
    ROW(LS_HOOK_FIRST_REALLOC, "realloc", "malloc")                                      \
    ROW(LS_HOOK_FIRST_REALLOCARRAY, "reallocarray", "malloc")                            \
    ROW(LS_HOOK_POSIX_MEMALIGN, "posix_memalign", "")                                    \
    ROW(LS_HOOK_ALIGNED_ALLOC, "aligned_alloc", "")                                      \
    ROW(LS_HOOK_MEMALIGN, "memalign", "")                                                \
    ROW(LS_HOOK_VALLOC, "valloc", "")                                                    \
    ROW(LS_HOOK_PVALLOC, "pvalloc", "")                                                  \
    ROW(LS_HOOK_FREE, "free", "")                                                        \
    ROW(LS_HOOK_MALLOCX, "mallocx", "")                                                  \
    ROW(LS_HOOK_RALLOCX, "rallocx", "")                                                  \
    ROW(LS_HOOK_XALLOCX, "xallocx", "")                                                  \
    ROW(LS_HOOK_DALLOCX, "dallocx", "")                                                  \
    ROW(LS_HOOK_MMAP, "mmap", "")                                                        \
    ROW(LS_HOOK_MREMAP, "mremap", "")                                                    \
    ROW(LS_HOOK_PTHREAD_CREATE, "pthread_create", "")                                    \
    ROW(LS_HOOK_THRD_CREATE, "thrd_create", "")                                          \
    ROW(LS_HOOK_POOL_ALLOC, "leakscan_pool_alloc", "")                                   \
    ROW(LS_HOOK_POOL_FREE, "leakscan_pool_free", "")                                     \
    ROW(LS_HOOK_NEW, "operator new(unsigned long)", "_Znwm")                             \
    ROW(LS_HOOK_NEW_ARRAY, "operator new[](unsigned long)", "_Znam")                     \
    ROW(LS_HOOK_NEW_NOTHROW, "operator new(unsigned long, std::nothrow_t const&)",       \
        "_ZnwmRKSt9nothrow_t")                                                           \
    ROW(LS_HOOK_NEW_ARRAY_NOTHROW, "operator new[](unsigned long, std::nothrow_t const&)", \
        "_ZnamRKSt9nothrow_t")                                                           \
    ROW(LS_HOOK_NEW_ALIGNED, "operator new(unsigned long, std::align_val_t)",            \
        "_ZnwmSt11align_val_t")                                                          \
    ROW(LS_HOOK_NEW_ARRAY_ALIGNED, "operator new[](unsigned long, std::align_val_t)",    \
        "_ZnamSt11align_val_t")                                                          \
    ROW(LS_HOOK_NEW_ALIGNED_NOTHROW,                                                     \
        "operator new(unsigned long, std::align_val_t, std::nothrow_t const&)",          \
        "_ZnwmSt11align_val_tRKSt9nothrow_t")                                            \
    ROW(LS_HOOK_NEW_ARRAY_ALIGNED_NOTHROW,                                               \
        "operator new[](unsigned long, std::align_val_t, std::nothrow_t const&)",        \
        "_ZnamSt11align_val_tRKSt9nothrow_t")                                            \
    ROW(LS_HOOK_DELETE, "operator delete(void*)", "_ZdlPv")                              \
    ROW(LS_HOOK_DELETE_ARRAY, "operator delete[](void*)", "_ZdaPv")
/* clang-format on */

#define LS_HOOK_CONSTANT(constant, name, linkage) constant,
enum ls_hook { LS_HOOKS(LS_HOOK_CONSTANT) LS_HOOK_COUNT };

#endif
