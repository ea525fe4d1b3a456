#include "command/explain/trace/linux/remote.h"

#include <string.h>
#include <sys/uio.h>

#include "command/base/must.h"
#include "scanner/base/sort.h"
#include "scanner/base/system.h"
#include "scanner/libc/modules.h"
#include "scanner/names/function_names.h"
#include "scanner/names/symbol_table.h"

int ls_remote_id(const struct ls_remote *remote)
{
    LS_FOR_EACH (thread, &remote->tracee->threads)
        if ((*thread)->state != LS_GONE)
            return (*thread)->id;
    return remote->tracee->pid;
}

size_t ls_remote_read(const struct ls_remote *remote, uintptr_t address, void *to, size_t size)
{
    ssize_t got = process_vm_readv(ls_remote_id(remote), &(struct iovec){to, size}, 1,
                                   &(struct iovec){(void *)address, size}, 1, 0);
    return got < 0 ? 0 : (size_t)got;
}

uintptr_t ls_remote_word(const struct ls_remote *remote, uintptr_t address)
{
    uintptr_t word;
    return ls_remote_read(remote, address, &word, sizeof word) == sizeof word ? word : 0;
}

bool ls_remote_write(const struct ls_remote *remote, uintptr_t address, const void *from,
                     size_t size)
{
    return process_vm_writev(ls_remote_id(remote), &(struct iovec){(void *)from, size}, 1,
                             &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size;
}

const struct ls_mapping *ls_remote_mapping(const struct ls_remote *remote, uintptr_t address)
{
    size_t before = LS_COUNT_UP_TO(&remote->mappings, address);
    const struct ls_mapping *mapping = before ? &remote->mappings.items[before - 1] : NULL;
    return mapping && ls_range_has(mapping->range, address) ? mapping : NULL;
}

void ls_remote_refresh(struct ls_remote *remote)
{
    ls_arena_release(&remote->mapping_arena);
    remote->mappings = (ls_mappings){0};
    ls_mappings_read_of(ls_remote_id(remote), &remote->mappings, &remote->mapping_arena);
    size_t kept = 0;
    LS_FOR_EACH (module, &remote->modules) {
        const struct ls_mapping *first = ls_remote_mapping(remote, (*module)->span.start);
        if (first && !strcmp(first->name, (*module)->module.path))
            remote->modules.items[kept++] = *module;
    }
    if (kept < remote->modules.count)
        remote->tail_call_index = (struct ls_map){0};
    remote->modules.count = kept;
}

static bool is_named(const struct ls_remote_module *module, const char *prefix)
{
    return !strncmp(ls_file_name(module->module.path), prefix, strlen(prefix));
}

static void classify(struct ls_remote_module *module)
{
    static const char *const opaque[] = {"ld-linux",     "ld-2.",      "libpthread", "libdl.so",
                                         "libgcc_s.so",  "libunwind.", "libc++.so",  "libc++abi.",
                                         "libstdc++.so", "libm.so"};
    module->is_runtime = is_named(module, "libleakscan.so");
    module->is_libc = is_named(module, "libc.so") || is_named(module, "libc-2.");
    module->is_opaque = module->is_runtime || module->is_libc;
    for (size_t at = 0; at < LS_COUNT_OF(opaque); at++)
        module->is_opaque |= is_named(module, opaque[at]);
}

static void copy_tables(struct ls_remote *remote, struct ls_remote_module *module, uintptr_t header)
{
    const struct ls_mapping *mapping = ls_remote_mapping(remote, header);
    if (!mapping)
        return;
    struct ls_range range = mapping->range;
    char *bytes = LS_MUST_NEW(remote->arena, char, range.end - range.start);
    range.end = range.start + ls_remote_read(remote, range.start, bytes, range.end - range.start);
    ls_space_add(&module->tables, remote->arena, range, bytes);
    module->code.memory = &module->tables;
    module->code.loader = is_named(module, "ld-") ? module->span : (struct ls_range){0};
    LS_MUST_PUSH(remote->arena, &module->code.modules, (struct ls_code_span){module->span, header});
}

static struct ls_remote_module *open_module(struct ls_remote *remote,
                                            const struct ls_mapping *first)
{
    struct ls_image image;
    if (!ls_map_module_file(&image, first->name, NULL))
        return NULL;
    struct ls_image_layout layout = ls_image_layout(&image);
    char *build_id = LS_MUST_NEW(remote->arena, char, LS_BUILD_ID_TEXT_SIZE);
    ls_spell_build_id(image.build_id, image.build_id_size, build_id);
    ls_unmap_module_file(&image);

    uintptr_t slide = first->range.start - ls_align_down(layout.span.start, ls_page_size());
    struct ls_remote_module *module = LS_MUST_NEW(remote->arena, struct ls_remote_module, 1);
    module->module =
        (struct ls_module){.path = ls_arena_text(remote->arena, first->name, strlen(first->name)),
                           .build_id = build_id,
                           .slide = slide};
    module->span = (struct ls_range){first->range.start, slide + layout.span.end};
    if (is_named(module, "ld-"))
        module->span = ls_loader_code(&(struct ls_loaded_module){
            .span = module->span, .unwind_header = slide + layout.unwind_header});
    classify(module);
    if (layout.unwind_header)
        copy_tables(remote, module, slide + layout.unwind_header);
    LS_MUST_PUSH(remote->arena, &remote->modules, module);
    return module;
}

static const struct ls_remote_module *known_module(const struct ls_remote *remote,
                                                   uintptr_t address)
{
    LS_FOR_EACH (module, &remote->modules)
        if (ls_range_has((*module)->span, address))
            return *module;
    return NULL;
}

static bool begins_module(const struct ls_remote *remote, const struct ls_mapping *mapping)
{
    char magic[4];
    return ls_remote_read(remote, mapping->range.start, magic, sizeof magic) == sizeof magic &&
           !memcmp(magic, "\177ELF", sizeof magic);
}

/* Zeroed data lies in a mapping without a name, after those of the file. A small file's header may
 * be mapped again with each of its segments, so the first is looked for. */
const struct ls_remote_module *ls_remote_module_at(struct ls_remote *remote, uintptr_t address)
{
    const struct ls_remote_module *known = known_module(remote, address);
    const struct ls_mapping *mapping = known ? NULL : ls_remote_mapping(remote, address);
    if (mapping && mapping->kind != LS_MAPPING_FILE && mapping > remote->mappings.items)
        mapping--;
    if (!mapping || mapping->kind != LS_MAPPING_FILE || known_module(remote, mapping->range.start))
        return known;
    const struct ls_mapping *first = NULL;
    for (size_t at = (size_t)(mapping - remote->mappings.items) + 1;
         at-- && !strcmp(remote->mappings.items[at].name, mapping->name);)
        first = begins_module(remote, &remote->mappings.items[at]) ? &remote->mappings.items[at]
                                                                   : first;
    const struct ls_remote_module *module =
        first && !known_module(remote, first->range.start) ? open_module(remote, first) : NULL;
    return module && ls_range_has(module->span, address) ? module : NULL;
}

const struct ls_remote_module *ls_remote_code_at(struct ls_remote *remote, uintptr_t address)
{
    const struct ls_mapping *mapping = ls_remote_mapping(remote, address);
    if (!mapping || !mapping->executable)
        ls_remote_refresh(remote);
    return ls_remote_module_at(remote, address);
}

struct ls_spot ls_remote_spot(struct ls_remote *remote, uintptr_t code)
{
    const struct ls_remote_module *module = ls_remote_module_at(remote, code);
    return module ? (struct ls_spot){&module->module, code - module->module.slide, false}
                  : (struct ls_spot){NULL, code, false};
}

bool ls_remote_is_opaque(struct ls_remote *remote, uintptr_t code)
{
    const struct ls_remote_module *module = ls_remote_code_at(remote, code);
    return !module || module->is_opaque;
}
