#include "scanner/libc/modules.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/output.h"
#include "scanner/base/system.h"
#include "scanner/libc/glibc/symbols.h"

bool ls_module_at(uintptr_t address, struct ls_loaded_module *module)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    *module = (struct ls_loaded_module){
        .handle = found.dlfo_link_map,
        .path = found.dlfo_link_map->l_name,
        .slide = found.dlfo_link_map->l_addr,
        .span = {(uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end},
        .unwind_header = (uintptr_t)found.dlfo_eh_frame};
    return true;
}

bool ls_module_image(const struct ls_loaded_module *module, const ls_ranges *readable,
                     struct ls_image *image)
{
    if (module->handle == ls_first_link_map())
        return !ls_image_open_program_headers(image, (const void *)getauxval(AT_PHDR),
                                              getauxval(AT_PHNUM), module->slide);
    /* A module that is being unloaded is unmapped before it leaves the loader's list. */
    uintptr_t header = module->span.start;
    if (readable && !ls_ranges_cover(readable, (struct ls_range){header, header + ls_page_size()}))
        return false;
    return !ls_image_open_loaded(image, (const void *)header, module->slide);
}

bool ls_module_next(struct ls_loaded_module *module, const ls_ranges *readable)
{
    const struct link_map *next = module->handle;
    while ((next = next ? next->l_next : ls_first_link_map())) {
        if (!ls_ranges_cover(readable, (struct ls_range){(uintptr_t)next, (uintptr_t)(next + 1)}))
            return false;
        /* One that is still being loaded is not found, and its pages count as plain mappings. */
        if (ls_module_at((uintptr_t)next->l_ld, module) && module->handle == next)
            return true;
    }
    return false;
}

struct ls_range ls_loader_span(void)
{
    struct ls_loaded_module loader;
    return ls_module_at(_r_debug.r_brk, &loader) ? loader.span : (struct ls_range){0};
}

void ls_executable_path(char *path, size_t size)
{
    /* When the loader is run by name, the link leads to it instead. */
    long length = -1;
    if (getauxval(AT_BASE))
        length = ls_syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, size - 1);
    if (length > 0) {
        path[length] = '\0';
        return;
    }
    const char *given = (const char *)getauxval(AT_EXECFN);
    char directory[LS_PATH_MAX];
    if (given && given[0] != '/' && ls_system_working_directory(directory, sizeof directory) == 0)
        ls_format(path, size, "%s/%s", directory, given);
    else
        ls_format(path, size, "%s", given ? given : "");
}
