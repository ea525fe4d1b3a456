#include "runtime/hooks/linux/binding/rebind.h"

#include <string.h>
#include <sys/mman.h>

#include "runtime/host/linux/next.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/image/elf_loading.h"
#include "scanner/libc/modules.h"
#include "scanner/pages/mappings.h"

static bool protect(const struct link_map *module, struct ls_range range, int more)
{
    struct ls_loaded_module loaded = {.handle = module, .slide = module->l_addr};
    struct ls_image image;
    /* A library that is still being loaded is not found by address. Its header is at its base. */
    bool is_known = module == ls_first_link_map() || ls_module_at(range.start, &loaded);
    if (!is_known)
        loaded.span.start = module->l_addr;
    if ((!is_known && !ls_is_readable(module->l_addr)) || !ls_module_image(&loaded, NULL, &image))
        return false;
    struct ls_page_rights rights = ls_elf_page_rights(&image, range.start, ls_page_size());
    int protection =
        PROT_READ | (rights.writable ? PROT_WRITE : 0) | (rights.executable ? PROT_EXEC : 0);
    uintptr_t start = ls_align_down(range.start, ls_page_size());
    return ls_syscall(SYS_mprotect, start, range.end - start, protection | more) == 0;
}

bool ls_rebind_symbols(const struct link_map *module, const struct ls_rebinding *list, size_t count)
{
    struct ls_range range = {UINTPTR_MAX, 0};
    for (size_t i = 0; i < count; i++) {
        range.start = ls_min(range.start, (uintptr_t)list[i].symbol);
        range.end = ls_max(range.end, (uintptr_t)(list[i].symbol + 1));
        if (list[i].replacement && list[i].symbol->st_value &&
            !ls_remember_hidden(list[i].symbol, module->l_addr + list[i].symbol->st_value,
                                list[i].replacement))
            return false;
    }
    if (!count)
        return true;
    if (!protect(module, range, PROT_WRITE))
        return false;
    for (size_t i = 0; i < count; i++)
        list[i].symbol->st_value = list[i].replacement ? list[i].replacement - module->l_addr : 0;
    return protect(module, range, 0);
}

struct change {
    const char *name;
    uintptr_t from, to;
    const struct link_map *spared;
};

static bool fails_to_change(const struct ls_reference *reference, void *context)
{
    const struct change *change = context;
    /* A spared slot that is still to be bound would find the replacement. */
    bool is_spared = reference->module == change->spared;
    if (strcmp(reference->name, change->name) != 0 ||
        (*reference->slot == change->from) == is_spared)
        return false;
    struct ls_range range = {(uintptr_t)reference->slot, (uintptr_t)(reference->slot + 1)};
    if (!protect(reference->module, range, PROT_WRITE))
        return true;
    *reference->slot = is_spared ? change->from : change->to;
    return !protect(reference->module, range, 0);
}

/* A module that another thread is still loading is left to the loader. */
static bool change_references(struct change change)
{
    for (const struct link_map *module = ls_first_link_map(); module; module = module->l_next)
        if ((module == ls_first_link_map() || ls_link_map_at((uintptr_t)module->l_ld) == module) &&
            ls_any_reference(module, fails_to_change, &change))
            return false;
    return true;
}

static bool rebind(const char *name, struct ls_definition old, uintptr_t replacement,
                   const struct link_map *spared)
{
    /* The loader would call the replacement of an indirect function to learn an address. */
    return ELF64_ST_TYPE(old.symbol->st_info) == STT_FUNC &&
           ls_rebind_symbols(old.module, &(struct ls_rebinding){old.symbol, replacement}, 1) &&
           change_references((struct change){name, (uintptr_t)old.address, replacement, spared});
}

bool ls_unbind_everywhere(const char *name, struct ls_definition old, uintptr_t replacement)
{
    struct ls_range symbol = {(uintptr_t)old.symbol, (uintptr_t)(old.symbol + 1)};
    if (!protect(old.module, symbol, PROT_WRITE))
        return false;
    old.symbol->st_value = (uintptr_t)old.address - old.module->l_addr;
    return protect(old.module, symbol, 0) &&
           change_references((struct change){name, replacement, (uintptr_t)old.address, NULL});
}

/* Since glibc 2.32 it looks the allocator up once, and keeps it among its protected variables. */
bool ls_rebind_in_loader(struct ls_definition old, uintptr_t replacement)
{
    struct ls_loaded_module loader;
    struct ls_image image;
    if (!ls_module_at(ls_loader_span().start, &loader) || !loader.handle ||
        !ls_module_image(&loader, NULL, &image))
        return false;
    for (uintptr_t at = ls_align_up(loader.slide + image.elf.relro_start, sizeof at);
         at < loader.slide + image.elf.relro_end; at += sizeof at) {
        struct ls_reference reference = {loader.handle, "", (uintptr_t *)at, true};
        if (fails_to_change(&reference,
                            &(struct change){"", (uintptr_t)old.address, replacement, NULL}))
            return false;
    }
    return true;
}

bool ls_rebind_everywhere(const char *name, struct ls_definition old, uintptr_t replacement)
{
    return rebind(name, old, replacement, NULL);
}

bool ls_rebind_elsewhere(const char *name, struct ls_definition old, uintptr_t replacement)
{
    return rebind(name, old, replacement, old.module);
}
