/* The definitions that the hooks hide, and what is known about the allocator behind them. */
#ifndef LS_RUNTIME_HOST_LINUX_NEXT_H
#define LS_RUNTIME_HOST_LINUX_NEXT_H

#include "runtime/host/hooks.h"
#include "scanner/base/ranges.h"

/* Weak, so that a program that links the archive can still define its own. */
#define LS_HOOK_EXPORT __attribute__((visibility("default"), weak))

/* For a name that a library may well use for something else. The hook has only glibc's version of
 * it, so it takes just the calls that were linked against glibc's function. */
#define LS_HOOK_OF_GLIBCS(type, name, ...)                                 \
    __asm__(".symver ls_hook_" #name ", " #name "@" LEAKSCAN_FIRST_GLIBC); \
    LS_HOOK_EXPORT type ls_hook_##name(__VA_ARGS__)

struct ls_next {
    void *(*malloc)(size_t);
    void (*free)(void *);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    const char *is_single_threaded;
    bool is_glibc;
    /* The program or a library replaces part of new and delete, or of malloc and free. Operators
     * then forward to the C++ library, which calls the replacements. */
    bool forwards_operators;
    uint8_t malloc_flags;
    uint64_t sized_hooks; /* A bit for each hook whose blocks `usable_size` knows. */
    size_t (*usable_size)(void *);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);

    struct ls_range loader;
    struct ls_range allocator; /* The module of `malloc`, unless that is the C library. */
    bool only_an_allocator;    /* That module is one of the well-known ones. */
};

extern struct ls_next ls_next __attribute__((visibility("hidden")));

void *ls_find_hidden(const char *name);

/* Lets that go on finding a definition whose symbol is about to name a hook. It fails when it has
 * no more room. */
bool ls_remember_hidden(const void *symbol, uintptr_t original, uintptr_t hook);

/* As ls_find_hidden(), among the modules that the program started with, which are never unloaded.
 */
void *ls_find_lasting(const char *name);

/* The definition that a hook named `name` hides, found on first use. */
#define LS_NEXT(name)                         \
    ({                                        \
        static void *_Atomic ls_found;        \
        if (!ls_found)                        \
            ls_found = ls_find_hidden(#name); \
        (__typeof__(&(name)))ls_found;        \
    })

/* Where each hook is, even if the program's own definition has taken its name. */
extern void (*const ls_malloc_hooks[LS_HOOK_MALLOCX])(void);
extern void (*const ls_extended_hooks[LS_HOOK_NEW - LS_HOOK_MALLOCX])(void);
extern void (*const ls_operator_hooks[LS_HOOK_COUNT - LS_HOOK_NEW])(void);

/* Whether it is a shared C++ library, whose operators do nothing but call malloc and free. */
struct link_map;
bool ls_has_plain_operators(const struct link_map *module);

/* Whether the program defines a form of new or delete that others call, exported or not. */
bool ls_operators_are_replaced(void);

/* Sees to it that every module binds new and delete as it would alone, and that the hooks stand in
 * for those definitions that only call the allocator. The second is for when more are loaded. */
void ls_settle_operators(void);
void ls_settle_late_operators(void);

/* Records the blocks that were allocated while it was too early to start. */
void ls_adopt_early_blocks(void);

/* Makes look-ups that go straight to the C library find the hooks too. */
void ls_redirect_libc(void);

/* Hooks jemalloc's own calls, and others by which an allocator would go round malloc and free. */
void ls_hook_extended_calls(void);

/* Make checks incomplete if a module calls the allocator by `name`, or by one without a hook. */
void ls_note_side_door(const char *name);
void ls_look_for_side_doors(void);

/* Adds the variables of leakscan, which hold the ends of its mappings, and of its libunwind. */
void ls_add_own_variables(ls_ranges *list, struct ls_arena *arena);
/* An address in libunwind's code, or 0 if leakscan has not loaded it. */
uintptr_t ls_libunwind_code(void);

/* Registers the handlers that make the last check. */
void ls_await_exit(void);

#endif
