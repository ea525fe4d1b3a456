/* libdw opens the file that a skeleton names, and has no way to be handed another. But it cannot
 * read every such file: -gsplit-dwarf=single names the object file, whose plain sections make libdw
 * ignore the split ones, and zstd may have packed them. So the split sections are copied to a file
 * in memory, and for one call the skeleton names that. */
#include "command/symbols/linux/split_dwarf.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "command/symbols/linux/unpack.h"
#include "scanner/base/output.h"
#include "scanner/names/function_names.h"

enum { ROOM_FOR_NAME = sizeof "/proc/self/fd/2147483647" };

static const char *split_name(Dwarf_Die *unit)
{
    Dwarf_Attribute name;
    return dwarf_attr(unit, DW_AT_dwo_name, &name) || dwarf_attr(unit, DW_AT_GNU_dwo_name, &name)
               ? dwarf_formstring(&name)
               : NULL;
}

/* The name in a copy of the strings that has room after it, or NULL if it is not among them. */
static char *writable_name(struct ls_elf_file *file, Dwarf_Die *unit)
{
    const Elf_Data *strings = elf_getdata(ls_elf_file_section(file, ".debug_str"), NULL);
    if (strings && !file->strings_have_room) {
        char *copy = LS_NEW(&file->arena, char, strings->d_size + ROOM_FOR_NAME);
        if (!copy)
            return NULL;
        memcpy(copy, strings->d_buf, strings->d_size);
        ls_replace_section(ls_elf_file_section(file, ".debug_str"), copy, strings->d_size);
        file->strings_have_room = true;
    }
    const char *name = split_name(unit);
    size_t offset = strings ? (uintptr_t)name - (uintptr_t)strings->d_buf : 0;
    return strings && offset < strings->d_size ? (char *)strings->d_buf + offset : NULL;
}

static bool open_named(struct ls_elf_file *split, const char *name, struct ls_elf_file *file,
                       Dwarf_Die *unit)
{
    if (*name == '/')
        return ls_elf_file_open(split, name, NULL);
    Dwarf_Attribute attribute;
    const char *built_in = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    return (built_in && ls_elf_file_open(
                            split, ls_arena_format(&file->arena, "%s/%s", built_in, name), NULL)) ||
           ls_elf_file_open(split, ls_path_beside(file->path, name, &file->arena), NULL);
}

static bool copy_section(Elf *to, Elf_Scn *section)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_getdata(section, NULL);
    Elf_Scn *copy = elf_newscn(to);
    Elf_Data *copied = elf_newdata(copy);
    if (!data || !copied || !gelf_getshdr(section, &header))
        return false;
    *copied = *data;
    return gelf_update_shdr(copy, &header);
}

static bool copy_split_sections(Elf *from, Elf *to)
{
    GElf_Ehdr header;
    size_t names;
    if (!gelf_getehdr(from, &header) || elf_getshdrstrndx(from, &names) ||
        !gelf_newehdr(to, gelf_getclass(from)) || !copy_section(to, elf_getscn(from, names)))
        return false;
    header.e_shstrndx = 1;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(from, section));) {
        const char *suffix = strrchr(ls_elf_section_name(from, section), '.');
        if (suffix && !strcmp(suffix, ".dwo") && !copy_section(to, section))
            return false;
    }
    return gelf_update_ehdr(to, &header) && elf_update(to, ELF_C_WRITE) > 0;
}

/* A descriptor, or -1. */
static int readable_copy(struct ls_elf_file *split)
{
    int fd = memfd_create("split DWARF", MFD_CLOEXEC);
    if (fd < 0)
        return -1;
    ls_elf_file_unpack(split);
    Elf *copy = elf_begin(fd, ELF_C_WRITE, NULL);
    bool copied = copy && copy_split_sections(split->elf, copy);
    elf_end(copy);
    if (!copied)
        close(fd);
    return copied ? fd : -1;
}

static Dwarf_Die ask_libdw(Dwarf_Die *unit)
{
    uint8_t type = 0;
    Dwarf_Die split = {0};
    dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    return type == DW_UT_skeleton && split.addr ? split : *unit;
}

Dwarf_Die ls_whole_unit(struct ls_elf_file *file, Dwarf_Die *unit)
{
    const char *name = split_name(unit);
    struct ls_elf_file split;
    if (!name || !open_named(&split, name, file, unit))
        return ask_libdw(unit);
    char *place = split.has_dwarf || split.has_zstd ? writable_name(file, unit) : NULL;
    int fd = place ? readable_copy(&split) : -1;
    ls_elf_file_close(&split);
    if (fd < 0)
        return ask_libdw(unit);

    char saved[ROOM_FOR_NAME];
    memcpy(saved, place, sizeof saved);
    ls_format(place, sizeof saved, "/proc/self/fd/%d", fd);
    Dwarf_Die whole = ask_libdw(unit);
    memcpy(place, saved, sizeof saved);
    close(fd);
    return whole;
}
