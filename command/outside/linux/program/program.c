/* Lists the modules of another process, from its loader's own list. */
#include "command/outside/linux/program/program.h"

#include <link.h>
#include <string.h>

#include "command/base/must.h"
#include "scanner/base/file.h"
#include "scanner/base/sort.h"
#include "scanner/base/system.h"

enum { MOST_MODULES = 1 << 14, MOST_MAPPINGS_OF_ONE = 32, MOST_FRAMES = 64, MOST_ENTRIES = 1024 };

uintptr_t ls_program_value(const struct ls_program_source *source, uintptr_t type)
{
    Elf64_auxv_t entry;
    for (size_t at = 0; at + sizeof entry <= source->auxiliary_vector.size; at += sizeof entry) {
        memcpy(&entry, source->auxiliary_vector.data + at, sizeof entry);
        if (entry.a_type == type)
            return entry.a_un.a_val;
    }
    return 0;
}

uintptr_t ls_program_word(const struct ls_program *program, uintptr_t address)
{
    uintptr_t word;
    return program->source.read(program->source.context, address, &word, sizeof word) ? word : 0;
}

uintptr_t ls_program_symbol(const struct ls_program_module *module, const char *name)
{
    struct ls_symbol_walk walk = {.image = module ? &module->module.image : NULL};
    size_t length = strlen(name);
    for (struct ls_image_symbol symbol; module && ls_symbol_next(&walk, &symbol);)
        if (*symbol.name == *name && !strncmp(symbol.name, name, length) &&
            (!symbol.name[length] || symbol.name[length] == '@'))
            return symbol.address;
    return 0;
}

const struct ls_program_module *ls_program_module_at(const struct ls_program *program,
                                                     uintptr_t address)
{
    /* Other modules may lie in a gap of the loader's span. */
    uintptr_t page = ls_align_down(address, ls_page_size());
    LS_FOR_EACH (module, &program->modules)
        if (ls_range_has(module->module.loaded.span, address) &&
            ls_image_part(&module->module.image, (struct ls_range){page, page + ls_page_size()})
                .end)
            return module;
    return NULL;
}

bool ls_program_module_names(const struct ls_program *program,
                             const struct ls_program_module *module, const char *name)
{
    uintptr_t start = 0, size = 0, at = module->dynamic_section, tag;
    for (size_t count = 0; at && count < MOST_ENTRIES && (tag = ls_program_word(program, at));
         count++, at += sizeof(Elf64_Dyn))
        if (tag == DT_STRTAB || tag == DT_STRSZ)
            *(tag == DT_STRTAB ? &start : &size) = ls_program_word(program, at + sizeof tag);
    start += start < module->module.loaded.slide ? module->module.loaded.slide : 0;
    const char *names = ls_space_at(&program->constants, start, size);
    return names && memmem(names, size, name, strlen(name) + 1);
}

bool ls_program_may_call(const struct ls_program *program, const char *name)
{
    if (program->libc == program->loader)
        return ls_program_symbol(program->libc, name) ||
               !ls_program_symbol(program->libc, "malloc");
    LS_FOR_EACH (module, &program->modules)
        if (module != program->libc && ls_program_module_names(program, module, name))
            return true;
    return false;
}

bool ls_program_is_under(const struct ls_program *program, const struct ls_registers *registers,
                         struct ls_stack_reader stack, const struct ls_range *ranges, size_t count)
{
    struct ls_unwinder unwinder = {
        .registers = *registers, .reader = stack, .foreign = &program->code, .interrupted = true};
    size_t depth = 0;
    do {
        for (size_t i = 0; i < count; i++)
            if (ls_range_has(ranges[i], ls_unwinder_address(&unwinder)))
                return true;
    } while (++depth < MOST_FRAMES && ls_unwind_step(&unwinder) == LS_UNWIND_STEPPED);
    return false;
}

/* A module's header is at the start of one of the mappings up to the one with `address`. */
static bool open_around(struct ls_program_module *module, const struct ls_program_source *source,
                        uintptr_t address, struct ls_arena *arena)
{
    size_t end = LS_COUNT_UP_TO(source->mappings, address);
    for (size_t at = end; at && end - at < MOST_MAPPINGS_OF_ONE; at--) {
        module->module.path = source->mappings->items[end - 1].name;
        if (source->mappings->items[at - 1].readable &&
            ls_module_open(module, source, &source->mappings->items[at - 1], arena))
            return true;
    }
    return false;
}

static const struct ls_program_module *known(const struct ls_program *program,
                                             const struct ls_program_source *source,
                                             uintptr_t dynamic_section)
{
    size_t before = LS_COUNT_UP_TO(source->mappings, dynamic_section);
    const struct ls_program_module *module =
        program && before ? ls_program_module_at(program, dynamic_section) : NULL;
    return module && module->dynamic_section == dynamic_section &&
                   !strncmp(source->mappings->items[before - 1].name, module->module.path,
                            strlen(module->module.path))
               ? module
               : NULL;
}

static void add_listed(struct ls_program *program, uintptr_t link,
                       const struct ls_program_module *loader, const struct ls_program *earlier,
                       struct ls_arena *arena)
{
    const struct ls_program_source *source = &program->source;
    struct link_map map;
    for (size_t count = 0;
         link && count < MOST_MODULES && source->read(source->context, link, &map, sizeof map);
         count++, link = (uintptr_t)map.l_next) {
        struct ls_program_module module = {.dynamic_section = (uintptr_t)map.l_ld};
        const struct ls_program_module *same = module.dynamic_section == loader->dynamic_section
                                                   ? loader
                                                   : known(earlier, source, module.dynamic_section);
        if (!module.dynamic_section || ls_program_module_at(program, module.dynamic_section))
            continue;
        if (same)
            module = *same;
        else if (!open_around(&module, source, module.dynamic_section, arena))
            continue;
        module.module.loaded.handle = (const void *)link;
        LS_MUST_PUSH(arena, &program->modules, module);
    }
}

static void index_code(struct ls_program *program, struct ls_arena *arena)
{
    program->code = (struct ls_foreign_code){.memory = &program->constants};
    if (program->loader != program->libc)
        program->code.loader = ls_loader_code(&program->loader->module.loaded);
    LS_FOR_EACH (module, &program->modules)
        LS_MUST_PUSH(
            arena, &program->code.modules,
            (struct ls_code_span){module->module.loaded.span, module->module.loaded.unwind_header});
    LS_SORT(&program->code.modules, ls_compare_first_word, NULL);
    LS_FOR_EACH (code, &program->code.modules)
        ls_module_add_constants(ls_program_module_at(program, code->span.start),
                                &program->constants, arena);
}

static ls_error find_libc(struct ls_program *program, bool is_static, struct ls_arena *arena)
{
    const struct ls_program_module *missing = NULL;
    LS_FOR_EACH (module, &program->modules) {
        if (!program->libc && strstr(module->module.path, "libc") &&
            ls_program_symbol(module, "gnu_get_libc_version"))
            program->libc = module;
        if (!module->file && !program->source.process_folder &&
            (module == program->loader || strstr(module->module.path, "/libc")))
            missing = missing && module == program->loader ? missing : module;
    }
    if (!program->libc && missing)
        return ls_arena_format(arena, "it needs the very build of %s that it ran with; see --root",
                               missing->module.path);
    /* A stripped program still has the complaints of glibc's allocator. */
    static const char complaint[] = "free(): invalid pointer";
    struct ls_bytes file = program->loader->module.image.bytes;
    if (!program->libc && is_static && memmem(file.data, file.size, complaint, sizeof complaint))
        program->libc = program->loader;
    return program->libc ? NULL : "its C library is not glibc, whose allocator alone can be walked";
}

ls_error ls_program_read(struct ls_program *program, struct ls_program_source source,
                         const struct ls_program *earlier, struct ls_arena *arena)
{
    *program = (struct ls_program){.source = source};
    /* Without a loader the program is static, or is the loader itself. */
    uintptr_t base = ls_program_value(&source, AT_BASE);
    uintptr_t first = base ? base : ls_program_value(&source, AT_PHDR);
    struct ls_program_module loader = {0};
    if (earlier && ls_range_has(earlier->loader->module.loaded.span, first))
        loader = *earlier->loader;
    else if (!open_around(&loader, &source, first, arena))
        return "the headers of its modules cannot be read, or are not those of a 64-bit program";
    uintptr_t state =
        ls_program_symbol(&loader, "_rtld_global") ? ls_program_symbol(&loader, "_r_debug") : 0;
    if (state)
        add_listed(program, ls_program_word(program, state + offsetof(struct r_debug, r_map)),
                   &loader, earlier, arena);
    if (!ls_program_module_at(program, first))
        LS_MUST_PUSH(arena, &program->modules, loader);
    program->loader = ls_program_module_at(program, first);
    if (!program->loader)
        return "the headers of its loader are damaged";
    ls_error error = find_libc(program, !base && !state, arena);
    if (error)
        return error;
    index_code(program, arena);
    ls_program_find_allocator(program);
    return NULL;
}

void ls_program_close(struct ls_program *program, const struct ls_program *kept)
{
    LS_FOR_EACH (module, &program->modules) {
        const struct ls_program_module *other =
            kept ? ls_program_module_at(kept, module->module.loaded.span.start) : NULL;
        if (module->file && (!other || other->file != module->file))
            ls_file_unmap(&module->module.image.bytes);
    }
    program->modules.count = 0;
}
