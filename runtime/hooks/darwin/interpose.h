/* What the hooks share. A definition of malloc would not reach the system's libraries, which name
 * the image of each symbol that they use. A pair in the __interpose section does. */
#ifndef LS_RUNTIME_HOOKS_DARWIN_INTERPOSE_H
#define LS_RUNTIME_HOOKS_DARWIN_INTERPOSE_H

#include "runtime/record/record.h"

/* Begins the definition of hook_NAME, and declares real_NAME as the symbol that it replaces. */
#define LS_INTERPOSE_AS(linkage, symbol, type, name, ...)                   \
    linkage type real_##name(__VA_ARGS__) __asm__("_" symbol);              \
    static type hook_##name(__VA_ARGS__);                                   \
    __attribute__((used, section("__DATA,__interpose"))) static struct {    \
        const void *replacement, *original;                                 \
    } pair_##name = {(const void *)hook_##name, (const void *)real_##name}; \
    static type hook_##name(__VA_ARGS__)

#define LS_INTERPOSE(type, name, ...) LS_INTERPOSE_AS(extern, #name, type, name, __VA_ARGS__)

/* For what only some systems or programs have. dyld skips the pair where it is missing. */
#define LS_INTERPOSE_IF_PRESENT(type, name, ...) \
    LS_INTERPOSE_AS(extern __attribute__((weak_import)), #name, type, name, __VA_ARGS__)

/* libSystem allocates while it is too young to start the runtime on, so hooks only forward until
 * the constructor has run. */
#define LS_ENTER_IF(condition, hook)                                            \
    (LS_LIKELY(ls_runtime.mode == LS_RECORDING && (condition)) ? LS_ENTER(hook) \
                                                               : (struct ls_call){0})

/* The body of a hook that returns the new block that `real_call` gives. */
#define LS_RETURN_NEW_IF(condition, hook, size, real_call)                \
    struct ls_call call = LS_ENTER_IF(condition, hook);                   \
    void *fresh = (real_call);                                            \
    call.flags = ls_darwin.malloc_flags;                                  \
    if (call.thread)                                                      \
        fresh = ls_leave_allocated(call, LS_HOOK_FRAME(), fresh, (size)); \
    LS_KEEP_FRAME();                                                      \
    return fresh

struct ls_darwin {
    struct ls_range libmalloc, own_code;
    /* With a program's own operator new, any block may be an array. */
    uint8_t malloc_flags;
    atomic_bool zone_was_not_listed;
};

extern struct ls_darwin ls_darwin;

/* Whether the program, or a library of its own, defines one of C++'s operators. */
bool ls_operators_are_replaced(void);

/* Records the blocks that were allocated before the runtime started. */
void ls_adopt_zones(void);

/* Frees a block as a call from outside would. */
void ls_free_recorded(void *block);

#endif
