#include "command/symbols/linux/elf_file.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command/symbols/linux/unpack.h"
#include "scanner/base/cursor.h"
#include "scanner/base/output.h"
#include "scanner/names/function_names.h"

const char *ls_elf_section_name(Elf *elf, Elf_Scn *section)
{
    size_t names;
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
        elf_getshdrstrndx(elf, &names))
        return "";
    const char *name = elf_strptr(elf, names, header.sh_name);
    return name ? name : "";
}

Elf_Scn *ls_elf_file_section(const struct ls_elf_file *file, const char *name)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(file->elf, section)) &&
           strcmp(ls_elf_section_name(file->elf, section), name) != 0)
        continue;
    return section;
}

static struct ls_cursor section_bytes(const struct ls_elf_file *file, const char *name)
{
    const Elf_Data *data = elf_getdata(ls_elf_file_section(file, name), NULL);
    return data && data->d_buf ? ls_cursor_over(data->d_buf, data->d_size) : ls_cursor_over("", 0);
}

/* The name of a DWARF section without its ".debug_", or "". */
static const char *dwarf_section_name(Elf *elf, Elf_Scn *section)
{
    const char *name = ls_elf_section_name(elf, section);
    if (!strncmp(name, ".zdebug_", 8))
        return name + 8;
    return strncmp(name, ".debug_", 7) ? "" : name + 7;
}

/* libdw would unpack these when it opens the file, although naming never reads them. */
static bool is_unneeded(const char *dwarf_section)
{
    static const char *const unneeded[] = {"loc",   "loclists", "macro",    "macinfo",
                                           "frame", "aranges",  "pubnames", "pubtypes"};
    for (size_t i = 0; i < LS_COUNT_OF(unneeded); i++)
        if (!strcmp(dwarf_section, unneeded[i]))
            return true;
    return false;
}

static void survey_sections(struct ls_elf_file *file)
{
    file->code_start = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        const char *name = dwarf_section_name(file->elf, section);
        file->has_dwarf |= !strcmp(name, "info");
        file->has_symtab |= header.sh_type == SHT_SYMTAB;
        file->has_zstd |= ls_is_zstd_section(section);
        if (!strcmp(name, "line"))
            file->lines = section;
        if (header.sh_flags & SHF_EXECINSTR)
            file->code_start = ls_min(file->code_start, header.sh_addr);
        if (is_unneeded(name)) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
}

/* .debug_sup, of DWARF 5 section 7.3.6, is in both the shared file and those that use it. */
static struct ls_shared_link read_debug_sup(const struct ls_elf_file *file, bool of_shared_file)
{
    struct ls_shared_link link = {0};
    struct ls_cursor in = section_bytes(file, ".debug_sup");
    bool wanted = ls_cursor_u16(&in) == 5 && ls_cursor_u8(&in) == of_shared_file;
    const char *path = ls_cursor_string(&in);
    uint64_t size = ls_cursor_leb128(&in, false);
    const uint8_t *checksum = ls_cursor_take(&in, size);
    if (wanted && !in.overran) {
        link.path = path;
        ls_spell_build_id(checksum, size, link.id);
    }
    return link;
}

struct ls_shared_link ls_elf_file_shared_link(const struct ls_elf_file *file)
{
    struct ls_cursor in = section_bytes(file, ".gnu_debugaltlink");
    struct ls_shared_link link = {.path = ls_cursor_string(&in)};
    size_t size = ls_cursor_left(&in);
    if (in.overran)
        return read_debug_sup(file, false);
    ls_spell_build_id(ls_cursor_take(&in, size), size, link.id);
    return link;
}

void ls_elf_file_id(const struct ls_elf_file *file, char id[LS_BUILD_ID_TEXT_SIZE])
{
    /* The section walker goes by program headers, which a shared file lacks. */
    const void *bytes = file->image.build_id;
    ssize_t size = (ssize_t)file->image.build_id_size;
    if (!size)
        size = dwelf_elf_gnu_build_id(file->elf, &bytes);
    ls_spell_build_id(bytes, size > 0 ? (size_t)size : 0, id);
    if (!*id)
        ls_format(id, LS_BUILD_ID_TEXT_SIZE, "%s", read_debug_sup(file, true).id);
}

static bool has_id(const struct ls_elf_file *file, const char *wanted)
{
    char id[LS_BUILD_ID_TEXT_SIZE];
    ls_elf_file_id(file, id);
    return !wanted || !strcmp(id, wanted);
}

bool ls_elf_file_open(struct ls_elf_file *file, const char *path, const char *build_id)
{
    *file = (struct ls_elf_file){.path = path};
    if (!ls_map_module_file(&file->image, path, NULL))
        return false;
    elf_version(EV_CURRENT);
    file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    /* A private mapping, so that the changed section headers stay in this process. */
    file->elf = file->fd < 0 ? NULL : elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (file->elf && has_id(file, build_id)) {
        survey_sections(file);
        return true;
    }
    elf_end(file->elf);
    file->elf = NULL;
    if (file->fd >= 0)
        close(file->fd);
    ls_unmap_module_file(&file->image);
    return false;
}

void ls_elf_file_close(struct ls_elf_file *file)
{
    if (file->elf) {
        elf_end(file->elf);
        close(file->fd);
        ls_unmap_module_file(&file->image);
        ls_arena_release(&file->arena);
    }
    *file = (struct ls_elf_file){0};
}

bool ls_elf_file_mini_debug_info(struct ls_elf_file *file, struct ls_image *image)
{
    struct ls_cursor packed = section_bytes(file, ".gnu_debugdata");
    size_t size = ls_cursor_left(&packed);
    return size && !ls_image_open_file(
                       image, ls_unpack_xz((struct ls_bytes){ls_cursor_take(&packed, size), size},
                                           &file->arena));
}

void ls_elf_file_unpack(struct ls_elf_file *file)
{
    for (Elf_Scn *section = NULL; file->has_zstd && (section = elf_nextscn(file->elf, section));)
        if (*dwarf_section_name(file->elf, section) && ls_is_zstd_section(section))
            ls_unpack_zstd_section(file->elf, section, &file->arena);
}

const char *ls_path_beside(const char *path, const char *name, struct ls_arena *arena)
{
    char real[LS_PATH_MAX];
    path = realpath(path, real) ? real : path;
    return ls_arena_format(arena, "%.*s%s", (int)(ls_file_name(path) - path), path, name);
}

/* The linker leaves the lines of a dropped function at address 0, from where a long one reaches
 * into real code, and libdw mixes the two. This moves them far away, in our copy of the file. */
static void move_dropped_lines(const Elf_Data *lines)
{
    static const uint8_t set_address_0[3 + sizeof(uint64_t)] = {0, 9, DW_LNE_set_address};
    if (!lines || !lines->d_buf)
        return;
    uint8_t *end = (uint8_t *)lines->d_buf + lines->d_size;
    for (uint8_t *at = lines->d_buf;
         (at = memmem(at, (size_t)(end - at), set_address_0, sizeof set_address_0));) {
        at += sizeof set_address_0;
        at[-1] = 0x40;
    }
}

Dwarf *ls_elf_file_dwarf(struct ls_elf_file *file)
{
    ls_elf_file_unpack(file);
    Dwarf *dwarf = file->elf ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
    /* By now libdw has unpacked the section, if it was compressed. */
    if (dwarf && file->lines && file->code_start)
        move_dropped_lines(elf_getdata(file->lines, NULL));
    return dwarf;
}
