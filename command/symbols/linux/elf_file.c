#include "command/symbols/linux/elf_file.h"

#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "scanner/names/symbol_table.h"

/* The name of a DWARF section without its ".debug_", or "". */
static const char *dwarf_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t names;
    const char *name =
        elf_getshdrstrndx(elf, &names) ? NULL : elf_strptr(elf, names, header->sh_name);
    if (!name || header->sh_type == SHT_NOBITS)
        return "";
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
        const char *name = dwarf_section_name(file->elf, &header);
        file->has_dwarf |= !strcmp(name, "info");
        file->has_symtab |= header.sh_type == SHT_SYMTAB;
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

bool ls_elf_file_open(struct ls_elf_file *file, const char *path, const char *build_id)
{
    *file = (struct ls_elf_file){.path = path};
    if (!ls_map_module_file(&file->image, path, build_id))
        return false;
    elf_version(EV_CURRENT);
    file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    /* A private mapping, so that the changed section headers stay in this process. */
    file->elf = file->fd < 0 ? NULL : elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (file->elf) {
        survey_sections(file);
        return true;
    }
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
    }
    *file = (struct ls_elf_file){0};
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
    Dwarf *dwarf = file->elf ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
    /* By now libdw has unpacked the section, if it was compressed. */
    if (dwarf && file->lines && file->code_start)
        move_dropped_lines(elf_getdata(file->lines, NULL));
    return dwarf;
}
