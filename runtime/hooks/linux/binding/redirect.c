/* A module loaded with RTLD_DEEPBIND looks in the C library before it looks at leakscan, and so
 * does dlsym() on the library's handle. Its blocks would go unrecorded, and those that it frees
 * would seem leaked. So the C library's own symbol table is made to name the hooks. */
#include "hook_support.h"
#include "runtime/hooks/linux/binding/other_heaps.h"
#include "runtime/hooks/linux/binding/rebind.h"

#define HOOK_NAME(constant, name, linkage) name,

int ls_hook_brk(void *end);

/* The hooks that note where the program keeps pointers. */
static size_t list_root_hooks(const struct link_map *libc, struct ls_rebinding *list)
{
    static const char *const names[][2] = {
        {"sbrk", "sbrk"}, {"__sbrk", "sbrk"}, {"sigaltstack", "sigaltstack"}};
    size_t count = 0;
    for (size_t i = 0; i < LS_COUNT_OF(names); i++) {
        struct ls_definition hook = ls_find_in(ls_own_link_map(), names[i][1]);
        struct ls_definition real = ls_find_in(libc, names[i][0]);
        /* A wrapper in between would find the hook again. So may the program's own definition. */
        if (real.symbol && hook.symbol && ELF64_ST_BIND(hook.symbol->st_info) == STB_WEAK &&
            ls_find_next(names[i][1]).module == libc)
            list[count++] = (struct ls_rebinding){real.symbol, (uintptr_t)hook.address};
    }
    /* The static archive does not export this hook, so the program is bound to glibc's already. */
    struct ls_definition brk = ls_find_next("brk");
    if (brk.module == libc && ls_own_link_map() == ls_first_link_map())
        ls_rebind_everywhere("brk", brk, (uintptr_t)ls_hook_brk);
    else if (brk.module == libc)
        list[count++] = (struct ls_rebinding){brk.symbol, (uintptr_t)ls_hook_brk};
    return count;
}

static size_t list_malloc_hooks(const struct link_map *libc, struct ls_rebinding *list)
{
    static const char *const names[] = {LS_HOOKS(HOOK_NAME)};
    size_t count = 0;
    for (size_t hook = 0; hook < LS_COUNT_OF(ls_malloc_hooks); hook++) {
        list[count] =
            (struct ls_rebinding){ls_find_in(libc, names[hook]).symbol, ls_hook_address(hook)};
        if (!list[count].symbol)
            return 0;
        count += hook < LS_HOOK_REALLOCARRAY || hook > LS_HOOK_FIRST_REALLOCARRAY;
    }
    return count;
}

void ls_redirect_libc(void)
{
    enum { MOST_ROOT_HOOKS = 4 };
    const struct link_map *libc = ls_libc_link_map();
    if (!libc->l_addr || ls_find_first("malloc").module == libc)
        return;
    struct ls_rebinding list[MOST_ROOT_HOOKS + LS_COUNT_OF(ls_malloc_hooks)];
    size_t count = list_root_hooks(libc, list);
    if (ls_next.is_glibc)
        count += list_malloc_hooks(libc, list + count);
    else
        ls_watch_glibc_heap();
    ls_rebind_symbols(libc, list, count);
}
