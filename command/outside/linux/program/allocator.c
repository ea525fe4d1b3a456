/* Whose malloc a program calls, and where the C library's own has its code. */
#include <string.h>

#include "command/outside/linux/program/program.h"

static bool is_among(const char *name, const char *const *names)
{
    for (; *names; names++)
        if (!strcmp(name, *names))
            return true;
    return false;
}

static struct ls_range span_of(const struct ls_image *image, const char *const *names)
{
    struct ls_range span = {UINTPTR_MAX, 0};
    struct ls_symbol_walk walk = {.image = image};
    for (struct ls_image_symbol symbol; ls_symbol_next(&walk, &symbol);)
        if (symbol.kind == LS_SYMBOL_FUNCTION && is_among(symbol.name, names))
            span = (struct ls_range){ls_min(span.start, symbol.address),
                                     ls_max(span.end, symbol.address + symbol.size)};
    return span.end ? span : (struct ls_range){0};
}

/* Linked into a program, it could not be told from the program's own code. */
static const struct ls_program_module *find_jemalloc(const struct ls_program *program)
{
    for (const struct ls_program_module *module = program->modules.items + 1;
         module < program->libc; module++)
        if (strstr(module->module.path, "/libjemalloc") && ls_program_symbol(module, "malloc"))
            return module;
    return NULL;
}

/* Its inner functions may have no symbols, but they lie between those of its neighbours. */
void ls_program_find_allocator(struct ls_program *program)
{
    static const char *const inner_and_outer[] = {
        "malloc",         "free",      "realloc",     "calloc",      "memalign",
        "posix_memalign", "mallopt",   "malloc_trim", "malloc_info", "munmap_chunk",
        "_int_malloc",    "_int_free", "sysmalloc",   NULL};
    const struct ls_subject_module *libc = &program->libc->module;
    struct ls_range named = span_of(&libc->image, inner_and_outer), code = libc->loaded.span;
    struct ls_symbol_walk walk = {.image = &libc->image};
    for (struct ls_image_symbol symbol; named.end && ls_symbol_next(&walk, &symbol);) {
        if (symbol.kind == LS_SYMBOL_FUNCTION && symbol.address + symbol.size <= named.start)
            code.start = ls_max(code.start, symbol.address + symbol.size);
        if (symbol.kind == LS_SYMBOL_FUNCTION && symbol.address >= named.end)
            code.end = ls_min(code.end, symbol.address);
    }
    program->malloc_code = named.end ? code : (struct ls_range){0};
    if ((program->jemalloc = find_jemalloc(program)))
        program->malloc_code = program->jemalloc->module.loaded.span;
    /* It holds every lock of the allocator's. */
    program->fork_code =
        span_of(&libc->image, (const char *const[]){"__libc_fork", "__fork", NULL});
}

/* Sets `*defines_malloc`, and gives the name of an allocator that the module has, or NULL. */
static const char *allocator_in(const struct ls_program_module *module, bool *defines_malloc)
{
    static const struct {
        const char *symbol, *name;
        bool is_beside_malloc; /* The program calls it by its own names. */
    } signs[] = {
        {"mallctl", "jemalloc", false},
        {"je_mallctl", "jemalloc", true},
        {"_rjem_malloc", "jemalloc", true},
        {"tc_malloc", "tcmalloc", false},
        {"mi_malloc", "mimalloc", false},
        {"__sanitizer_get_allocated_size", "a sanitizer's allocator", false},
        {"mcheck_check_all", "glibc's debugging allocator", false},
    };
    const char *replacing = NULL, *beside = NULL;
    struct ls_symbol_walk walk = {.image = &module->module.image};
    *defines_malloc = false;
    for (struct ls_image_symbol symbol; ls_symbol_next(&walk, &symbol);) {
        *defines_malloc |= !strcmp(symbol.name, "malloc");
        for (size_t i = 0; i < LS_COUNT_OF(signs); i++)
            if (*symbol.name == *signs[i].symbol && !strcmp(symbol.name, signs[i].symbol))
                *(signs[i].is_beside_malloc ? &beside : &replacing) = signs[i].name;
    }
    return *defines_malloc && replacing ? replacing : beside;
}

static bool may_forward(const struct ls_program *program, const struct ls_program_module *module,
                        bool libc_is_unused)
{
    return ls_program_module_names(program, module, "__libc_malloc") ||
           (ls_program_module_names(program, module, "dlsym") && !libc_is_unused) ||
           ls_program_module_names(program, module, "leakscan_check_now");
}

ls_error ls_program_allocator_problem(const struct ls_program *program, bool libc_is_unused,
                                      struct ls_arena *arena)
{
    for (const struct ls_program_module *module = program->modules.items; module < program->libc;
         module++) {
        bool defines_malloc;
        if (module == program->jemalloc)
            return NULL;
        const char *name = allocator_in(module, &defines_malloc);
        if (!name && defines_malloc && module != program->loader &&
            ls_program_module_names(program, module, "malloc") &&
            !may_forward(program, module, libc_is_unused))
            name = "a malloc of its own";
        if (name)
            return ls_arena_format(arena,
                                   "it uses %s (in %s), whose blocks cannot be listed from "
                                   "outside; start it with 'leakscan run --listen'",
                                   name, module->module.path);
    }
    return NULL;
}
