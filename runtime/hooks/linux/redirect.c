/* A module loaded with RTLD_DEEPBIND looks in the C library before it looks at leakscan, and so
 * does dlsym() on the library's handle. Its blocks would go unrecorded, and those that it frees
 * would seem leaked. So the C library's own symbol table is made to name the hooks. */
#include "hook_support.h"
#include "runtime/hooks/linux/rebind.h"

#define HOOK_NAME(constant, name, linkage) name,

void ls_redirect_libc(void)
{
    static const char *const names[] = {LS_HOOKS(HOOK_NAME)};
    const struct link_map *libc = ls_libc_link_map();
    /* With another allocator in use, such a module has glibc's heap to itself. */
    if (!ls_next.is_glibc || !libc->l_addr || ls_find_first("malloc").module == libc)
        return;
    struct ls_rebinding list[LS_COUNT_OF(ls_malloc_hooks)];
    size_t count = 0;
    for (size_t hook = 0; hook < LS_COUNT_OF(list); hook++) {
        list[count] =
            (struct ls_rebinding){ls_find_in(libc, names[hook]).symbol, ls_hook_address(hook)};
        if (!list[count].symbol)
            return;
        count += hook != LS_HOOK_REALLOCARRAY;
    }
    ls_rebind_symbols(libc, list, count);
}
