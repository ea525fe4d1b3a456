/* C++'s new and delete. The system's own are malloc and free, so these hooks only make the record
 * exact. Failures, and all calls in a program with operators of its own, go to the real ones. */
#include "runtime/hooks/darwin/interpose.h"
#include "scanner/os/darwin/mach.h"

enum { PLAIN, ALIGNED };

#define OPERATORS(MAKE, END)                                                                     \
    MAKE(_Znwm, NEW, PLAIN, 0)                                                                   \
    MAKE(_ZnwmRKSt9nothrow_t, NEW_NOTHROW, PLAIN, 0)                                             \
    MAKE(_ZnwmSt11align_val_t, NEW_ALIGNED, ALIGNED, 0)                                          \
    MAKE(_ZnwmSt11align_val_tRKSt9nothrow_t, NEW_ALIGNED_NOTHROW, ALIGNED, 0)                    \
    MAKE(_Znam, NEW_ARRAY, PLAIN, LS_BLOCK_ARRAY)                                                \
    MAKE(_ZnamRKSt9nothrow_t, NEW_ARRAY_NOTHROW, PLAIN, LS_BLOCK_ARRAY)                          \
    MAKE(_ZnamSt11align_val_t, NEW_ARRAY_ALIGNED, ALIGNED, LS_BLOCK_ARRAY)                       \
    MAKE(_ZnamSt11align_val_tRKSt9nothrow_t, NEW_ARRAY_ALIGNED_NOTHROW, ALIGNED, LS_BLOCK_ARRAY) \
    DELETES(END, _ZdlPv, DELETE)                                                                 \
    DELETES(END, _ZdaPv, DELETE_ARRAY)

#define DELETES(ROW, stem, hook)      \
    ROW(stem, hook)                   \
    ROW(stem##m, hook)                \
    ROW(stem##RKSt9nothrow_t, hook)   \
    ROW(stem##St11align_val_t, hook)  \
    ROW(stem##mSt11align_val_t, hook) \
    ROW(stem##St11align_val_tRKSt9nothrow_t, hook)

static void *allocate(size_t size, size_t alignment)
{
    void *block = NULL;
    if (!alignment)
        return malloc(size);
    return posix_memalign(&block, ls_max(alignment, sizeof block), size) ? NULL : block;
}

/* Every form's arguments fit three words, and a form ignores those that it does not have. */
#define HOOK_NEW(name, hook, form, block_flags)                                            \
    LS_INTERPOSE_IF_PRESENT(void *, name, size_t size, uintptr_t second, uintptr_t third)  \
    {                                                                                      \
        struct ls_call call = LS_ENTER_IF(!ls_darwin.malloc_flags, LS_HOOK_##hook);        \
        call.flags = (block_flags);                                                        \
        void *block = call.thread ? allocate(size, (form) == ALIGNED ? second : 0) : NULL; \
        if (call.thread)                                                                   \
            ls_leave_allocated(call, LS_HOOK_FRAME(), block, size);                        \
        return block ? block : real_##name(size, second, third);                           \
    }

#define HOOK_DELETE(name, hook)                                                              \
    LS_INTERPOSE_IF_PRESENT(void, name, void *block, uintptr_t second, uintptr_t third)      \
    {                                                                                        \
        struct ls_call call = LS_ENTER_IF(block && !ls_darwin.malloc_flags, LS_HOOK_##hook); \
        if (call.thread)                                                                     \
            ls_release(call, LS_HOOK_FRAME(), block);                                        \
        else                                                                                 \
            real_##name(block, second, third);                                               \
    }

OPERATORS(HOOK_NEW, HOOK_DELETE)

#define ORIGINAL(name, ...) (uintptr_t) real_##name,

bool ls_operators_are_replaced(void)
{
    const uintptr_t originals[] = {OPERATORS(ORIGINAL, ORIGINAL)};
    for (size_t i = 0; i < LS_COUNT_OF(originals); i++)
        if (originals[i] && !ls_range_has(ls_shared_cache, originals[i]))
            return true;
    return false;
}
