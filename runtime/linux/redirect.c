/* A module loaded with RTLD_DEEPBIND looks in the C library before it looks at leakscan, and so
 * does dlsym() on the library's handle. Its blocks would go unrecorded, and those that it frees
 * would seem leaked. So the C library's own symbol table is made to name the hooks. */
#include <sys/mman.h>

#include "hook_support.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/symbols.h"

#define HOOK_NAME(constant, name, linkage) name,

static int protection_at(const struct link_map *libc, uintptr_t address)
{
    const ElfW(Ehdr) *file = (const ElfW(Ehdr) *)libc->l_addr;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(libc->l_addr + file->e_phoff);
    for (size_t i = 0; i < file->e_phnum; i++)
        if (segments[i].p_type == PT_LOAD &&
            address - libc->l_addr - segments[i].p_vaddr < segments[i].p_memsz)
            return PROT_READ | (segments[i].p_flags & PF_X ? PROT_EXEC : 0) |
                   (segments[i].p_flags & PF_W ? PROT_WRITE : 0);
    return PROT_READ;
}

void ls_redirect_libc(void)
{
    static const char *const names[] = {LS_HOOKS(HOOK_NAME)};
    const struct link_map *libc = ls_libc_link_map();
    /* With another allocator in use, such a module has glibc's heap to itself. */
    if (!ls_next.is_glibc || !libc->l_addr || ls_find_first("malloc").module == libc)
        return;
    ElfW(Sym) * symbols[LS_HOOK_NEW];
    struct ls_range pages = {UINTPTR_MAX, 0};
    for (size_t hook = 0; hook < LS_HOOK_NEW; hook++) {
        symbols[hook] = ls_find_in(libc, names[hook]).symbol;
        if (!symbols[hook])
            return;
        pages.start = ls_min(pages.start, ls_align_down((uintptr_t)symbols[hook], ls_page_size()));
        pages.end = ls_max(pages.end, (uintptr_t)(symbols[hook] + 1));
    }
    int protection = protection_at(libc, (uintptr_t)symbols[0]);
    if (ls_syscall(SYS_mprotect, pages.start, pages.end - pages.start, protection | PROT_WRITE))
        return;
    for (size_t hook = 0; hook < LS_HOOK_NEW; hook++)
        if (hook != LS_HOOK_REALLOCARRAY)
            symbols[hook]->st_value = ls_hook_address(hook) - libc->l_addr;
    ls_syscall(SYS_mprotect, pages.start, pages.end - pages.start, protection);
}
