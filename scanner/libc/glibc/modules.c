#include "scanner/libc/modules.h"

#include <fcntl.h>
#include <sys/auxv.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/output.h"
#include "scanner/base/system.h"
#include "scanner/libc/glibc/loader_state.h"
#include "scanner/libc/glibc/module_list.h"
#include "scanner/libc/glibc/symbols.h"

/* glibc's struct dl_find_object, which its headers lack before 2.35. */
struct found_object {
    uint64_t flags;
    uintptr_t start, end;
    const struct link_map *map;
    uintptr_t unwind_header;
    uint64_t reserved[7];
};

typedef int find_object_fn(uintptr_t address, struct found_object *found);

static find_object_fn *glibcs_finder(void)
{
    static find_object_fn *_Atomic finder;
    static _Atomic bool sought;
    if (!sought) {
        finder = (find_object_fn *)ls_find_in(ls_libc_link_map(), "_dl_find_object").address;
        sought = true;
    }
    return finder;
}

bool ls_module_at(uintptr_t address, struct ls_loaded_module *module)
{
    find_object_fn *find = glibcs_finder();
    if (!find)
        return ls_module_list_find(address, module);
    struct found_object found;
    if (find(address, &found) != 0)
        return false;
    *module = (struct ls_loaded_module){.handle = found.map,
                                        .path = found.map->l_name,
                                        .slide = found.map->l_addr,
                                        .span = {found.start, found.end},
                                        .unwind_header = found.unwind_header};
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
    /* Kept from the start, so that a hook needs no room on its caller's stack to find it. */
    static struct ls_range code;
    struct ls_loaded_module loader;
    if (!code.end && ls_module_at(ls_loader_state()->r_brk, &loader))
        code = ls_loader_code(&loader);
    return code;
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
