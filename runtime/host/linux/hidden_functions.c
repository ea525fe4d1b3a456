#include <string.h>

#include "runtime/host/program_functions.h"
#include "scanner/libc/glibc/symbols.h"
#include "scanner/libc/modules.h"
#include "scanner/names/module_file.h"

/* See anchor.c. The linker exports a program's because it is named here. */
LS_IMPORTED extern const struct ls_program_functions leakscan_program_functions;

static void fill_in(struct ls_program_functions *functions, const struct ls_program_functions *from)
{
    if (!functions->default_options)
        functions->default_options = from->default_options;
    if (!functions->default_suppressions)
        functions->default_suppressions = from->default_suppressions;
    if (!functions->is_turned_off)
        functions->is_turned_off = from->is_turned_off;
}

/* A program that was not linked with leakscan has them only in its file's symbol table. */
static struct ls_program_functions in_executable(void)
{
    struct ls_program_functions found = {0};
    struct ls_loaded_module module;
    struct ls_image image;
    if (!ls_module_at((uintptr_t)ls_first_link_map()->l_ld, &module) ||
        !ls_module_image(&module, NULL, &image))
        return found;
    ls_prefer_module_file(&image, "/proc/self/exe");
    if (image.loaded)
        return found;
    struct ls_symbol_walk walk = {.image = &image};
    bool is_worth_walking = ls_image_may_have_symbol(&image, "__lsan_");
    for (struct ls_image_symbol symbol; is_worth_walking && ls_symbol_next(&walk, &symbol);) {
        if (symbol.kind != LS_SYMBOL_FUNCTION || strncmp(symbol.name, "__lsan_", 7) != 0)
            continue;
        if (!strcmp(symbol.name, "__lsan_default_options"))
            found.default_options = (const char *(*)(void))symbol.address;
        else if (!strcmp(symbol.name, "__lsan_default_suppressions"))
            found.default_suppressions = (const char *(*)(void))symbol.address;
        else if (!strcmp(symbol.name, "__lsan_is_turned_off"))
            found.is_turned_off = (int (*)(void))symbol.address;
    }
    ls_unmap_module_file(&image);
    return found;
}

void ls_find_hidden_program_functions(struct ls_program_functions *functions)
{
    bool executable_has_anchor = false;
    for (const struct link_map *module = ls_first_link_map(); module && &leakscan_program_functions;
         module = module->l_next) {
        const void *anchored = ls_find_in(module, "leakscan_program_functions").address;
        if (anchored)
            fill_in(functions, anchored);
        executable_has_anchor |= anchored && module == ls_first_link_map();
    }
    if (!executable_has_anchor) {
        struct ls_program_functions found = in_executable();
        fill_in(functions, &found);
    }
}
