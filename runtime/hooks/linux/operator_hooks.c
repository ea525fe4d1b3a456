/* C++'s new and delete. They call the allocator themselves, which records the size asked for and
 * saves a frame. Whatever is out of the ordinary is left to the definition that they hide. */
#include <dlfcn.h>
#include <stdlib.h>

#include "runtime/hooks/linux/binding/operators.h"
#include "runtime/record/unsampled.h"

/* For a program that has a static C++ library and yet was linked against these operators. */
extern void (*cxx_new_handler(void))(void) __asm__("_ZSt15get_new_handlerv")
    __attribute__((weak, visibility("default")));
extern void cxx_throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv")
    __attribute__((weak, visibility("default")));

/* Any form's arguments fit these, and a form ignores those that it does not have. */
typedef void *any_operator(uintptr_t, uintptr_t, uintptr_t);

struct form {
    const char *name;
    void (*hook)(void), (*by_name)(void);
    const struct form *simpler; /* The one that the standard has it call, or else itself. */
    any_operator *_Atomic successor;
    atomic_bool searched;
};

/* The program's replacement of a form that this one is to call. */
static any_operator *replacement_below(const struct form *form)
{
    while (form != form->simpler) {
        form = form->simpler;
        if (form->by_name != form->hook)
            return (any_operator *)form->by_name;
    }
    return NULL;
}

/* What does a form's work in place of the hook. There may be no hidden definition: the linker
 * leaves out those of a static C++ library, and a shared one that was needed only for them. */
static any_operator *successor(struct form *form)
{
    if (!form->searched) {
        any_operator *hidden = (any_operator *)ls_find_lasting(form->name);
        form->successor = hidden ? hidden : replacement_below(form);
        form->searched = true;
    }
    return form->successor;
}

/* A C++ library that came with a plugin may go with it, so it is looked for at each failure. */
static any_operator *late_definition(const struct form *form, bool must_throw)
{
    void *found = ls_find_hidden(form->name);
    if (!found && must_throw && !cxx_throw_bad_alloc) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
        found = library ? dlsym(library, form->name) : NULL;
    }
    return (any_operator *)found;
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

static void *allocate_by_name(size_t size, size_t alignment)
{
    return alignment ? aligned_alloc(alignment, ls_align_up(size ? size : 1, alignment))
                     : malloc(size ? size : 1);
}

/* What the standard prescribes after a failure, for when there is no hidden definition. */
static void *retry_by_the_book(size_t size, size_t alignment, bool throws)
{
    void *block = NULL;
    while (!block) {
        void (*handler)(void) = cxx_new_handler ? cxx_new_handler() : NULL;
        if (!handler && !throws)
            break;
        if (!handler && !cxx_throw_bad_alloc)
            abort();
        (handler ? handler : cxx_throw_bad_alloc)();
        block = allocate_by_name(size, alignment);
    }
    return block;
}

static LS_NOINLINE void *new_slowly(struct form *form, size_t size, uintptr_t second,
                                    uintptr_t third, size_t alignment, bool throws)
{
    any_operator *next = successor(form);
    if (!next) {
        void *block = allocate_by_name(size, alignment);
        if (block)
            return block;
        next = late_definition(form, throws);
    }
    return next ? next(size, second, third) : retry_by_the_book(size, alignment, throws);
}

static LS_NOINLINE void delete_slowly(struct form *form, void *block, uintptr_t second,
                                      uintptr_t third)
{
    any_operator *next = successor(form);
    if (next)
        next((uintptr_t)block, second, third);
    else
        free(block);
}

LS_INLINE bool forwards(void)
{
    if (LS_UNLIKELY(!ls_current_thread()) && !ls_start())
        return true;
    return LS_UNLIKELY(ls_next.forwards_operators);
}

#define ADDRESS(linkage) ((void (*)(void))hook##linkage)

#define EXPORT_OPERATOR(linkage, simpler_linkage)                                              \
    LS_HOOK_EXPORT __typeof__(hook##linkage)(linkage) __attribute__((alias("hook" #linkage))); \
    static struct form form##linkage = {.name = #linkage,                                      \
                                        .hook = ADDRESS(linkage),                              \
                                        .by_name = (void (*)(void))(linkage),                  \
                                        .simpler = &form##simpler_linkage}

#define NEW(linkage, simpler, constant, block_flags, is_aligned, throws)                          \
    static struct form form##linkage;                                                             \
    static void *hook##linkage(size_t size, uintptr_t second, uintptr_t third)                    \
    {                                                                                             \
        size_t alignment = (is_aligned) ? second : 0;                                             \
        if (!forwards()) {                                                                        \
            if (!(is_aligned))                                                                    \
                LS_RETURN_IF_UNSAMPLED(NULL, size, ls_next.malloc(size ? size : 1), true, false); \
            struct ls_call call = LS_ENTER(constant);                                             \
            call.flags = (block_flags);                                                           \
            void *block = allocate(call, LS_HOOK_FRAME(), size, alignment);                       \
            if (LS_LIKELY(block))                                                                 \
                return block;                                                                     \
        }                                                                                         \
        if (LS_UNLIKELY(ls_runtime.mode == LS_NOT_STARTED))                                       \
            return ((any_operator *)ls_find_hidden(#linkage))(size, second, third);               \
        return new_slowly(&form##linkage, size, second, third, alignment, throws);                \
    }                                                                                             \
    EXPORT_OPERATOR(linkage, simpler)

#define DELETE(linkage, simpler, constant)                                               \
    static struct form form##linkage;                                                    \
    static void hook##linkage(void *block, uintptr_t second, uintptr_t third)            \
    {                                                                                    \
        if (!forwards()) {                                                               \
            if (block && !ls_free_unsampled(__builtin_frame_address(0), block))          \
                ls_release(LS_ENTER(constant), LS_HOOK_FRAME(), block);                  \
        } else if (ls_runtime.mode == LS_NOT_STARTED) {                                  \
            ((any_operator *)ls_find_hidden(#linkage))((uintptr_t)block, second, third); \
        } else {                                                                         \
            delete_slowly(&form##linkage, block, second, third);                         \
        }                                                                                \
    }                                                                                    \
    EXPORT_OPERATOR(linkage, simpler)

NEW(_Znwm, _Znwm, LS_HOOK_NEW, 0, false, true);
NEW(_Znam, _Znwm, LS_HOOK_NEW_ARRAY, LS_BLOCK_ARRAY, false, true);
NEW(_ZnwmRKSt9nothrow_t, _Znwm, LS_HOOK_NEW_NOTHROW, 0, false, false);
NEW(_ZnamRKSt9nothrow_t, _Znam, LS_HOOK_NEW_ARRAY_NOTHROW, LS_BLOCK_ARRAY, false, false);
NEW(_ZnwmSt11align_val_t, _ZnwmSt11align_val_t, LS_HOOK_NEW_ALIGNED, 0, true, true);
NEW(_ZnamSt11align_val_t, _ZnwmSt11align_val_t, LS_HOOK_NEW_ARRAY_ALIGNED, LS_BLOCK_ARRAY, true,
    true);
NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, _ZnwmSt11align_val_t, LS_HOOK_NEW_ALIGNED_NOTHROW, 0, true,
    false);
NEW(_ZnamSt11align_val_tRKSt9nothrow_t, _ZnamSt11align_val_t, LS_HOOK_NEW_ARRAY_ALIGNED_NOTHROW,
    LS_BLOCK_ARRAY, true, false);

DELETE(_ZdlPv, _ZdlPv, LS_HOOK_DELETE);
DELETE(_ZdlPvm, _ZdlPv, LS_HOOK_DELETE);
DELETE(_ZdlPvRKSt9nothrow_t, _ZdlPv, LS_HOOK_DELETE);
DELETE(_ZdlPvSt11align_val_t, _ZdlPvSt11align_val_t, LS_HOOK_DELETE);
DELETE(_ZdlPvmSt11align_val_t, _ZdlPvSt11align_val_t, LS_HOOK_DELETE);
DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t, _ZdlPvSt11align_val_t, LS_HOOK_DELETE);
DELETE(_ZdaPv, _ZdlPv, LS_HOOK_DELETE_ARRAY);
DELETE(_ZdaPvm, _ZdaPv, LS_HOOK_DELETE_ARRAY);
DELETE(_ZdaPvRKSt9nothrow_t, _ZdaPv, LS_HOOK_DELETE_ARRAY);
DELETE(_ZdaPvSt11align_val_t, _ZdlPvSt11align_val_t, LS_HOOK_DELETE_ARRAY);
DELETE(_ZdaPvmSt11align_val_t, _ZdaPvSt11align_val_t, LS_HOOK_DELETE_ARRAY);
DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t, _ZdaPvSt11align_val_t, LS_HOOK_DELETE_ARRAY);

#define ROW(linkage)               \
    {                              \
#linkage, ADDRESS(linkage) \
    }

const struct ls_operator ls_operators[LS_OPERATOR_COUNT] = {
    ROW(_Znwm),
    ROW(_Znam),
    ROW(_ZnwmRKSt9nothrow_t),
    ROW(_ZnamRKSt9nothrow_t),
    ROW(_ZnwmSt11align_val_t),
    ROW(_ZnamSt11align_val_t),
    ROW(_ZnwmSt11align_val_tRKSt9nothrow_t),
    ROW(_ZnamSt11align_val_tRKSt9nothrow_t),
    ROW(_ZdlPv),
    ROW(_ZdlPvm),
    ROW(_ZdlPvRKSt9nothrow_t),
    ROW(_ZdlPvSt11align_val_t),
    ROW(_ZdlPvmSt11align_val_t),
    ROW(_ZdlPvSt11align_val_tRKSt9nothrow_t),
    ROW(_ZdaPv),
    ROW(_ZdaPvm),
    ROW(_ZdaPvRKSt9nothrow_t),
    ROW(_ZdaPvSt11align_val_t),
    ROW(_ZdaPvmSt11align_val_t),
    ROW(_ZdaPvSt11align_val_tRKSt9nothrow_t),
};

bool ls_operators_are_replaced(void)
{
    return replacement_below(&form_ZnamRKSt9nothrow_t) ||
           replacement_below(&form_ZnamSt11align_val_tRKSt9nothrow_t) ||
           replacement_below(&form_ZdaPvm) || replacement_below(&form_ZdaPvmSt11align_val_t);
}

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
