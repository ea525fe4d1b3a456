#include "runtime/host/linux/next.h"
#include "scanner/libc/modules.h"

/* Defined by archive.ld, where the runtime's variables lie among the program's. */
#define BOUND __attribute__((weak, visibility("hidden")))
extern char ls_data_start[] BOUND, ls_data_end[] BOUND, ls_bss_start[] BOUND, ls_bss_end[] BOUND;

static void add_module(ls_ranges *list, struct ls_arena *arena, uintptr_t code)
{
    struct ls_loaded_module module;
    struct ls_image image;
    if (!code || !ls_module_at(code, &module) || !ls_module_image(&module, NULL, &image))
        return;
    struct ls_section_walk walk = {.image = &image};
    for (struct ls_section section; ls_section_next(&walk, &section);)
        if (section.scan)
            ls_ranges_add(list, arena,
                          (struct ls_range){section.address, section.address + section.size});
}

void ls_add_own_variables(ls_ranges *list, struct ls_arena *arena)
{
    ls_ranges_add(list, arena, (struct ls_range){(uintptr_t)ls_data_start, (uintptr_t)ls_data_end});
    ls_ranges_add(list, arena, (struct ls_range){(uintptr_t)ls_bss_start, (uintptr_t)ls_bss_end});
    if (!ls_bss_start)
        add_module(list, arena, (uintptr_t)add_module);
    add_module(list, arena, ls_libunwind_code());
}
