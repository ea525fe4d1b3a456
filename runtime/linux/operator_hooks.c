/* C++'s new and delete. They call the allocator themselves, which records the size asked for and
 * saves a frame. Whatever is out of the ordinary is left to the definition that they hide. */
#include <dlfcn.h>
#include <stdlib.h>

#include "runtime/record.h"

/* Found where a program links the C++ library statically. */
extern void (*cxx_new_handler(void))(void) __asm__("_ZSt15get_new_handlerv")
    __attribute__((weak, visibility("default")));
extern void cxx_throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv")
    __attribute__((weak, visibility("default")));

/* Any form's arguments fit these, and a form ignores those that it does not have. */
typedef void *any_operator(uintptr_t, uintptr_t, uintptr_t);

struct form {
    const char *name;
    any_operator *_Atomic hidden;
};

/* A C++ library that came with a plugin is not in the search order, and the linker drops one that
 * the program needed only for these operators. */
static any_operator *hidden_definition(struct form *form, bool must_throw)
{
    if (!form->hidden)
        form->hidden = (any_operator *)ls_find_hidden(form->name);
    if (!form->hidden && must_throw && !cxx_throw_bad_alloc) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
        form->hidden = library ? (any_operator *)dlsym(library, form->name) : NULL;
    }
    return form->hidden;
}

LS_INLINE void *allocate(struct ls_call call, struct ls_hook_frame frame, size_t size,
                         size_t alignment)
{
    void *block = NULL;
    if (!alignment)
        block = ls_next.malloc(size ? size : 1);
    else if (ls_next.posix_memalign(&block, ls_max(alignment, sizeof block), size ? size : 1))
        block = NULL;
    if (LS_LIKELY(call.thread))
        block = ls_leave_allocated(call, frame, block, size);
    LS_KEEP_FRAME();
    return block;
}

/* What the standard prescribes, for when there is no hidden definition. */
static void *new_by_the_book(size_t size, size_t alignment, bool throws)
{
    for (;;) {
        void *block = alignment ? aligned_alloc(alignment, ls_align_up(size ? size : 1, alignment))
                                : malloc(size ? size : 1);
        void (*handler)(void) = !block && cxx_new_handler ? cxx_new_handler() : NULL;
        if (block || (!handler && !throws))
            return block;
        if (!handler && !cxx_throw_bad_alloc)
            abort();
        (handler ? handler : cxx_throw_bad_alloc)();
    }
}

static LS_NOINLINE void *new_slowly(struct form *form, size_t size, uintptr_t second,
                                    uintptr_t third, size_t alignment, bool throws)
{
    any_operator *hidden = hidden_definition(form, throws && !ls_next.forwards_operators);
    return hidden ? hidden(size, second, third) : new_by_the_book(size, alignment, throws);
}

static LS_NOINLINE void delete_slowly(struct form *form, void *block, uintptr_t second,
                                      uintptr_t third)
{
    any_operator *hidden = hidden_definition(form, false);
    if (hidden)
        hidden((uintptr_t)block, second, third);
    else
        free(block);
}

LS_INLINE bool forwards(void)
{
    if (LS_UNLIKELY(!ls_current_thread()) && !ls_start())
        return true;
    return LS_UNLIKELY(ls_next.forwards_operators);
}

#define EXPORT_OPERATOR(linkage) \
    LS_HOOK_EXPORT __typeof__(hook##linkage)(linkage) __attribute__((alias("hook" #linkage)))

#define NEW(linkage, constant, block_flags, is_aligned, throws)                \
    static void *hook##linkage(size_t size, uintptr_t second, uintptr_t third) \
    {                                                                          \
        static struct form form = {.name = #linkage};                          \
        size_t alignment = (is_aligned) ? second : 0;                          \
        if (!forwards()) {                                                     \
            struct ls_call call = LS_ENTER(constant);                          \
            call.flags = (block_flags);                                        \
            void *block = allocate(call, LS_HOOK_FRAME(), size, alignment);    \
            if (LS_LIKELY(block))                                              \
                return block;                                                  \
        }                                                                      \
        return new_slowly(&form, size, second, third, alignment, throws);      \
    }                                                                          \
    EXPORT_OPERATOR(linkage)

#define DELETE(linkage, constant)                                             \
    static void hook##linkage(void *block, uintptr_t second, uintptr_t third) \
    {                                                                         \
        static struct form form = {.name = #linkage};                         \
        if (forwards())                                                       \
            delete_slowly(&form, block, second, third);                       \
        else if (block)                                                       \
            ls_release(LS_ENTER(constant), LS_HOOK_FRAME(), block);           \
    }                                                                         \
    EXPORT_OPERATOR(linkage)

NEW(_Znwm, LS_HOOK_NEW, 0, false, true);
NEW(_Znam, LS_HOOK_NEW_ARRAY, LS_BLOCK_ARRAY, false, true);
NEW(_ZnwmRKSt9nothrow_t, LS_HOOK_NEW_NOTHROW, 0, false, false);
NEW(_ZnamRKSt9nothrow_t, LS_HOOK_NEW_ARRAY_NOTHROW, LS_BLOCK_ARRAY, false, false);
NEW(_ZnwmSt11align_val_t, LS_HOOK_NEW_ALIGNED, 0, true, true);
NEW(_ZnamSt11align_val_t, LS_HOOK_NEW_ARRAY_ALIGNED, LS_BLOCK_ARRAY, true, true);
NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, LS_HOOK_NEW_ALIGNED_NOTHROW, 0, true, false);
NEW(_ZnamSt11align_val_tRKSt9nothrow_t, LS_HOOK_NEW_ARRAY_ALIGNED_NOTHROW, LS_BLOCK_ARRAY, true,
    false);

DELETE(_ZdlPv, LS_HOOK_DELETE);
DELETE(_ZdlPvm, LS_HOOK_DELETE);
DELETE(_ZdlPvRKSt9nothrow_t, LS_HOOK_DELETE);
DELETE(_ZdlPvSt11align_val_t, LS_HOOK_DELETE);
DELETE(_ZdlPvmSt11align_val_t, LS_HOOK_DELETE);
DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t, LS_HOOK_DELETE);
DELETE(_ZdaPv, LS_HOOK_DELETE_ARRAY);
DELETE(_ZdaPvm, LS_HOOK_DELETE_ARRAY);
DELETE(_ZdaPvRKSt9nothrow_t, LS_HOOK_DELETE_ARRAY);
DELETE(_ZdaPvSt11align_val_t, LS_HOOK_DELETE_ARRAY);
DELETE(_ZdaPvmSt11align_val_t, LS_HOOK_DELETE_ARRAY);
DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t, LS_HOOK_DELETE_ARRAY);

#define ADDRESS(linkage) ((void (*)(void))hook##linkage)

void (*const ls_operator_hooks[LS_HOOK_COUNT - LS_HOOK_NEW])(void) = {
    ADDRESS(_Znwm),
    ADDRESS(_Znam),
    ADDRESS(_ZnwmRKSt9nothrow_t),
    ADDRESS(_ZnamRKSt9nothrow_t),
    ADDRESS(_ZnwmSt11align_val_t),
    ADDRESS(_ZnamSt11align_val_t),
    ADDRESS(_ZnwmSt11align_val_tRKSt9nothrow_t),
    ADDRESS(_ZnamSt11align_val_tRKSt9nothrow_t),
    ADDRESS(_ZdlPv),
    ADDRESS(_ZdaPv),
};
