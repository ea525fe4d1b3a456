/* Finds the file that a module was loaded from. Where that is gone, as after an upgrade, the
 * process's memory still has all of it that was loaded. */
#include <elf.h>
#include <inttypes.h>
#include <string.h>

#include "command/base/must.h"
#include "command/outside/linux/program/program.h"
#include "command/symbols/linux/find_files.h"
#include "scanner/base/file.h"
#include "scanner/names/function_names.h"
#include "scanner/names/symbol_table.h"

enum { HEADERS_SIZE = 4096, LARGEST_REBUILT = 1 << 30, READ_UNIT = 4096 };

/* The start of a module in memory. */
struct headers {
    union {
        Elf64_Ehdr file;
        uint8_t bytes[HEADERS_SIZE];
    };
    const Elf64_Phdr *segments;
    size_t constant_size; /* How much of it is as in the file. */
    uintptr_t slide;
    char build_id[LS_BUILD_ID_TEXT_SIZE];
};

static bool read_headers(struct headers *headers, const struct ls_program_source *source,
                         uintptr_t start)
{
    const Elf64_Ehdr *file = &headers->file;
    if (!source->read(source->context, start, headers->bytes, HEADERS_SIZE) ||
        memcmp(file->e_ident, ELFMAG, SELFMAG) != 0 || file->e_ident[EI_CLASS] != ELFCLASS64 ||
        file->e_phentsize != sizeof(Elf64_Phdr) || file->e_phoff % sizeof file->e_phoff ||
        file->e_phoff > HEADERS_SIZE)
        return false;
    headers->segments = (const Elf64_Phdr *)(headers->bytes + file->e_phoff);
    size_t end = file->e_phoff + file->e_phnum * sizeof(Elf64_Phdr);
    for (size_t i = 0; end <= HEADERS_SIZE && i < file->e_phnum; i++) {
        const Elf64_Phdr *first = &headers->segments[i];
        if (first->p_type != PT_LOAD)
            continue;
        headers->slide = start - (first->p_vaddr - first->p_offset);
        headers->constant_size =
            first->p_flags & PF_W ? end : ls_max(end, ls_min(first->p_filesz, HEADERS_SIZE));
        return true;
    }
    return false;
}

/* Stripping changes the file's header, but not the program headers or the build id behind them. */
static bool try_file(struct ls_program_module *result, const struct headers *headers,
                     const char *path)
{
    struct ls_bytes bytes;
    size_t from = headers->file.e_phoff, end = headers->constant_size;
    if (ls_file_map(path, &bytes))
        return false;
    if (bytes.size < end || memcmp(bytes.data + from, headers->bytes + from, end - from) != 0 ||
        ls_image_open_file(&result->module.image, bytes)) {
        ls_file_unmap(&bytes);
        return false;
    }
    result->file = path;
    return true;
}

static bool try_places(struct ls_program_module *result, const struct headers *headers,
                       const struct ls_program_source *source, struct ls_range mapping,
                       struct ls_arena *arena)
{
    const char *path = result->module.path, *folder = source->process_folder;
    for (const char *const *root = source->roots; *root; root++)
        if (try_file(result, headers, ls_arena_format(arena, "%s%s", *root, path)))
            return true;
    for (const char **debug = source->debug_folders; debug && *debug; debug++)
        if (try_file(result, headers, ls_arena_format(arena, "%s/%s", *debug, ls_file_name(path))))
            return true;
    return folder && (try_file(result, headers,
                               ls_arena_format(arena, "%s/map_files/%" PRIxPTR "-%" PRIxPTR, folder,
                                               mapping.start, mapping.end)) ||
                      try_file(result, headers, ls_arena_format(arena, "%s/exe", folder)));
}

/* The loader adds the slide to the addresses in the dynamic section. */
static void restore_dynamic_section(uint8_t *file, const Elf64_Phdr *segment, uintptr_t slide)
{
    Elf64_Dyn *entries = (Elf64_Dyn *)(file + segment->p_offset);
    for (size_t i = 0; i < segment->p_filesz / sizeof *entries; i++) {
        Elf64_Sxword tag = entries[i].d_tag;
        if ((tag == DT_STRTAB || tag == DT_SYMTAB || tag == DT_HASH || tag == DT_GNU_HASH) &&
            entries[i].d_un.d_ptr >= slide)
            entries[i].d_un.d_ptr -= slide;
    }
}

static bool rebuild(struct ls_program_module *result, const struct headers *headers,
                    const struct ls_program_source *source, struct ls_arena *arena)
{
    const Elf64_Phdr *segments = headers->segments, *end = segments + headers->file.e_phnum;
    size_t size = HEADERS_SIZE, total = 0;
    for (const Elf64_Phdr *segment = segments; segment < end; segment++) {
        if (segment->p_type != PT_LOAD && segment->p_type != PT_DYNAMIC)
            continue;
        if (segment->p_offset > LARGEST_REBUILT || segment->p_filesz > LARGEST_REBUILT - total)
            return false;
        total += segment->p_filesz;
        size = ls_max(size, segment->p_offset + segment->p_filesz);
    }
    uint8_t *file = LS_MUST_NEW(arena, uint8_t, size);
    for (const Elf64_Phdr *segment = segments; segment < end; segment++)
        for (size_t at = 0; segment->p_type == PT_LOAD && at < segment->p_filesz; at += READ_UNIT)
            if (!source->read(source->context, headers->slide + segment->p_vaddr + at,
                              file + segment->p_offset + at,
                              ls_min(READ_UNIT, segment->p_filesz - at)))
                break;
    for (const Elf64_Phdr *segment = segments; segment < end; segment++)
        if (segment->p_type == PT_DYNAMIC && segment->p_offset % sizeof(Elf64_Sxword) == 0)
            restore_dynamic_section(file, segment, headers->slide);
    memcpy(file, headers->bytes, headers->constant_size);
    ((Elf64_Ehdr *)file)->e_shoff = 0;
    return !ls_image_open_file(&result->module.image, (struct ls_bytes){file, size});
}

static void try_build_id(struct ls_program_module *result, const struct headers *headers,
                         const struct ls_program_source *source, struct ls_arena *arena)
{
    char build_id[LS_BUILD_ID_TEXT_SIZE];
    struct ls_program_module found = *result;
    struct ls_elf_file file = {0};
    struct ls_debug_search search =
        ls_debug_search_for(&(struct ls_report){.program = ""}, source->debug_folders, arena);
    ls_spell_build_id(result->module.image.build_id, result->module.image.build_id_size, build_id);
    struct ls_module wanted = {.path = result->module.path, .build_id = build_id};
    if (!*build_id || *wanted.path != '/' || !ls_find_module_file(&wanted, &search, &file))
        return;
    if (try_file(&found, headers, ls_arena_format(arena, "%s", file.path)))
        *result = found;
    ls_elf_file_close(&file);
}

static const char *without_deleted(const char *name, struct ls_arena *arena)
{
    const char *suffix = strstr(name, " (deleted)");
    return suffix && !suffix[strlen(" (deleted)")]
               ? ls_arena_text(arena, name, (size_t)(suffix - name))
               : name;
}

/* Fails quickly unless it is the module whose dynamic section `result` names, if it names one. */
bool ls_module_open(struct ls_program_module *result, const struct ls_program_source *source,
                    const struct ls_mapping *first, struct ls_arena *arena)
{
    struct headers headers;
    uintptr_t dynamic = 0;
    if (!read_headers(&headers, source, first->range.start))
        return false;
    for (size_t i = 0; i < headers.file.e_phnum; i++)
        if (headers.segments[i].p_type == PT_DYNAMIC)
            dynamic = headers.slide + headers.segments[i].p_vaddr;
    if (result->dynamic_section && result->dynamic_section != dynamic)
        return false;
    result->dynamic_section = dynamic;
    struct ls_subject_module *module = &result->module;
    module->path =
        without_deleted(module->path && *module->path ? module->path : first->name, arena);
    if (*module->path != '/' || !try_places(result, &headers, source, first->range, arena)) {
        if (!rebuild(result, &headers, source, arena))
            return false;
        try_build_id(result, &headers, source, arena);
    }
    module->image.slide = headers.slide;
    struct ls_image_layout layout = ls_image_layout(&module->image);
    module->loaded = (struct ls_loaded_module){.path = module->path,
                                               .slide = headers.slide,
                                               .span = layout.span,
                                               .unwind_header = layout.unwind_header};
    return layout.span.start < layout.span.end;
}

void ls_module_add_constants(const struct ls_program_module *module, struct ls_space *space,
                             struct ls_arena *arena)
{
    const struct ls_image *image = &module->module.image;
    for (size_t i = 0; i < image->elf.programs.count; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, image->elf.programs.data + i * sizeof segment, sizeof segment);
        uintptr_t start = image->slide + segment.p_vaddr;
        uintptr_t reached =
            space->pieces.count ? space->pieces.items[space->pieces.count - 1].range.end : 0;
        if (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W) && start >= reached &&
            (start - segment.p_offset) % sizeof start == 0)
            ls_space_add(space, arena, (struct ls_range){start, start + segment.p_filesz},
                         image->bytes.data + segment.p_offset);
    }
}
