#include "runtime/host/linux/next.h"

#include <string.h>

#include "hook_support.h"
#include "runtime/host/linux/wrapped.h"
#include "runtime/host/platform.h"
#include "runtime/host/runtime.h"
#include "scanner/libc/glibc/own_threads.h"
#include "scanner/libc/glibc/symbols.h"

struct ls_next ls_next;
__thread struct ls_own_storage ls_own;

struct ls_wrapped_call *ls_wrapped_calls;

struct ls_wrapped_call *ls_find_wrapped(const char *name)
{
    for (struct ls_wrapped_call *call = ls_wrapped_calls; call && call->name; call++)
        if (call->real && !strcmp(call->name, name))
            return call;
    return NULL;
}

/* leakscan may come after the C library, if it was loaded late or as another library's need. */
static struct ls_definition find_hidden(const char *name)
{
    const struct ls_wrapped_call *wrapped = ls_find_wrapped(name);
    if (wrapped)
        return (struct ls_definition){ls_link_map_at((uintptr_t)wrapped->real), NULL,
                                      wrapped->real};
    struct ls_definition found = ls_find_next(name);
    return found.address ? found : ls_find_in(ls_libc_link_map(), name);
}

enum { MOST_REBOUND = 192 };

static struct {
    const void *symbol;
    uintptr_t original, hook;
} rebound[MOST_REBOUND];
static atomic_size_t rebound_count;

bool ls_remember_hidden(const void *symbol, uintptr_t original, uintptr_t hook)
{
    /* A module that is loaded again often takes its old place. */
    size_t at = 0;
    while (at < rebound_count && rebound[at].symbol != symbol)
        at++;
    if (at == MOST_REBOUND)
        return false;
    rebound[at].symbol = symbol;
    rebound[at].original = original;
    rebound[at].hook = hook;
    rebound_count += at == rebound_count;
    return true;
}

static void *original_of(struct ls_definition found)
{
    for (size_t i = 0; i < rebound_count; i++)
        if (rebound[i].symbol == found.symbol && rebound[i].hook == (uintptr_t)found.address)
            return (void *)rebound[i].original;
    return found.address;
}

void *ls_find_hidden(const char *name)
{
    return original_of(find_hidden(name));
}

static const struct link_map *last_initial_module;

void *ls_find_lasting(const char *name)
{
    void *found = NULL;
    for (const struct link_map *module = ls_own_link_map();
         !found && module && module != last_initial_module; module = module->l_next)
        found = original_of(ls_find_in(module->l_next, name));
    return found;
}

static bool is_ours(const char *name, uintptr_t hook)
{
    return (uintptr_t)ls_find_first(name).address == hook;
}

bool ls_has_plain_operators(const struct link_map *module)
{
    const char *name = ls_soname(module);
    return !strcmp(name, "libstdc++.so.6") || !strcmp(name, "libc++abi.so.1") ||
           !strcmp(name, "libc++.so.1");
}

/* The C++ library's operators, and an allocator's own, do nothing but call the allocator. */
static bool operators_are_plain(const struct link_map *allocator)
{
    static const char *const names[] = {"_Znwm",
                                        "_Znam",
                                        "_ZdlPv",
                                        "_ZdaPv",
                                        "_ZdlPvm",
                                        "_ZdaPvm",
                                        "_ZnwmRKSt9nothrow_t",
                                        "_ZnamRKSt9nothrow_t",
                                        "_ZnwmSt11align_val_t",
                                        "_ZnamSt11align_val_t",
                                        "_ZdlPvSt11align_val_t",
                                        "_ZdaPvSt11align_val_t"};
    for (size_t i = 0; i < LS_COUNT_OF(names); i++) {
        const struct link_map *next = ls_find_next(names[i]).module;
        struct ls_definition first = ls_find_first(names[i]);
        bool replaced = first.module == ls_own_link_map()
                            ? ELF64_ST_BIND(first.symbol->st_info) != STB_WEAK
                            : first.module != next;
        if (replaced || (next && next != allocator && !ls_has_plain_operators(next)))
            return false;
    }
    return true;
}

static void note_allocator(struct ls_definition allocator)
{
    struct ls_loaded_module module;
    if (allocator.module == ls_libc_link_map() ||
        !ls_module_at((uintptr_t)allocator.address, &module))
        return;
    const char *slash = strrchr(module.path, '/');
    const char *name = slash ? slash + 1 : module.path;
    ls_next.allocator = module.span;
    ls_next.only_an_allocator = !strncmp(name, "libjemalloc", 11) ||
                                !strncmp(name, "libtcmalloc", 11) ||
                                !strncmp(name, "libmimalloc", 11);
}

void ls_platform_bind(void)
{
    struct ls_definition allocator = find_hidden("malloc");
    struct ls_definition usable_size = find_hidden("malloc_usable_size");
    const struct {
        const char *name;
        void *field;
        enum ls_hook hook;
    } rows[] = {
        {"malloc", &ls_next.malloc, LS_HOOK_MALLOC},
        {"free", &ls_next.free, LS_HOOK_FREE},
        {"calloc", &ls_next.calloc, LS_HOOK_CALLOC},
        {"realloc", &ls_next.realloc, LS_HOOK_REALLOC},
        {"realloc", &ls_next.realloc, LS_HOOK_FIRST_REALLOC},
        {"posix_memalign", &ls_next.posix_memalign, LS_HOOK_POSIX_MEMALIGN},
        {"aligned_alloc", &ls_next.aligned_alloc, LS_HOOK_ALIGNED_ALLOC},
        {"memalign", &ls_next.memalign, LS_HOOK_MEMALIGN},
        {"valloc", &ls_next.valloc, LS_HOOK_VALLOC},
        {"pvalloc", &ls_next.pvalloc, LS_HOOK_PVALLOC},
    };
    ls_next.is_glibc = usable_size.module == ls_libc_link_map();
    ls_next.usable_size = usable_size.address;
    ls_next.sized_hooks = usable_size.module == allocator.module ? UINT64_MAX : 0;
    for (size_t i = 0; i < LS_COUNT_OF(rows); i++) {
        struct ls_definition found = find_hidden(rows[i].name);
        memcpy(rows[i].field, &found.address, sizeof found.address);
        ls_next.is_glibc &= found.module == usable_size.module;
        if (found.module != usable_size.module)
            ls_next.sized_hooks &= ~(1ULL << rows[i].hook);
    }
    for (const struct link_map *module = ls_first_link_map(); module; module = module->l_next)
        last_initial_module = module;
    if (ls_platform_obstacle())
        return;
    note_allocator(allocator);
    ls_next.is_single_threaded = ls_single_threaded_flag();
    ls_runtime.table.slot_shift = ls_next.is_glibc ? 4 : 3;

    bool first_to_free = is_ours("free", ls_hook_address(LS_HOOK_FREE));
    ls_next.forwards_operators =
        !first_to_free || !is_ours("malloc", ls_hook_address(LS_HOOK_MALLOC)) ||
        ls_operators_are_replaced() || !operators_are_plain(allocator.module);
    ls_next.malloc_flags = ls_next.forwards_operators ? LS_BLOCK_ARRAY : 0;
    ls_next.loader = ls_loader_span();
    /* Behind the program's own free(), the loader's calls look like any other. */
    ls_runtime.unloading_code = first_to_free ? ls_next.loader : (struct ls_range){0, UINTPTR_MAX};
}

uintptr_t ls_platform_allocator(void)
{
    return (uintptr_t)ls_next.malloc;
}

bool ls_platform_in_allocator(uintptr_t address)
{
    return ls_range_has(ls_next.allocator, address);
}
