#include "runtime/hooks/linux/binding/other_heaps.h"

#include <string.h>

#include "runtime/host/platform.h"
#include "scanner/base/output.h"
#include "scanner/libc/glibc/loader_state.h"
#include "scanner/libc/glibc/symbols.h"

static char cause[512];
static const struct link_map *last_initial_module;

void ls_watch_other_heaps(void)
{
    for (const struct link_map *module = ls_first_link_map(); module; module = module->l_next)
        last_initial_module = module;
    ls_watch_first_malloc();
}

/* One that has been closed is empty, but what it leaked is still there. The modules that LD_AUDIT
 * names have namespaces too, and are no part of the program. */
static bool has_had_namespace(void)
{
    const struct r_debug *space = ls_loader_state();
    while ((space = ls_next_namespace(space)))
        if (space->r_state != RT_CONSISTENT || !ls_defines(space->r_map, "la_version"))
            return true;
    return false;
}

static bool may_have_unlisted_namespace(void)
{
    for (const struct link_map *module = ls_loader_lists_namespaces() ? NULL : ls_first_link_map();
         module; module = module->l_next)
        if (ls_imports(module, "dlmopen"))
            return true;
    return false;
}

static bool allocates_from(const struct ls_reference *reference, void *allocator)
{
    const char *name = reference->name;
    return *reference->slot &&
           (!strcmp(name, "malloc") || !strncmp(name, "_Znw", 4) || !strncmp(name, "_Zna", 4)) &&
           *reference->slot == (uintptr_t)ls_find_in(allocator, name).address;
}

/* Its calls go on to the C library, and so to the hooks. */
static bool is_wrapper(const struct link_map *module)
{
    return !ls_defines(module, "malloc_usable_size") &&
           (ls_imports(module, "dlsym") || ls_imports(module, "__libc_malloc"));
}

/* A plugin that needs an allocator of its own binds to its malloc under RTLD_DEEPBIND, and in a C
 * program to its operator new. */
static const struct link_map *late_allocator_in_use(void)
{
    const struct link_map *first_late = last_initial_module->l_next;
    for (const struct link_map *allocator = first_late; allocator; allocator = allocator->l_next) {
        if (!ls_defines(allocator, "malloc") || is_wrapper(allocator))
            continue;
        for (const struct link_map *user = first_late; user; user = user->l_next)
            if (ls_any_reference(user, allocates_from, (void *)allocator))
                return allocator;
    }
    return NULL;
}

ls_error ls_platform_other_heap(void)
{
    if (ls_glibc_heap_is_in_use())
        return "a module, perhaps one loaded with RTLD_DEEPBIND, has blocks from glibc's malloc, "
               "but only the program's other allocator is recorded";
    /* A module that is being unloaded is unmapped before it leaves the list. */
    bool is_settled = ls_loader_state()->r_state == RT_CONSISTENT;
    if (has_had_namespace() || (is_settled && may_have_unlisted_namespace()))
        return "a dlmopen namespace has a C library of its own, whose blocks are not recorded";
    const struct link_map *allocator = is_settled ? late_allocator_in_use() : NULL;
    if (allocator)
        ls_format(cause, sizeof cause, "a plugin uses the allocator in %s, which is not recorded",
                  allocator->l_name);
    return allocator ? cause : NULL;
}
