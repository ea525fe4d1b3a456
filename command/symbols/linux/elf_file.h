/* An ELF file, open for both the section walker and libdw. */
#ifndef LS_COMMAND_SYMBOLS_LINUX_ELF_FILE_H
#define LS_COMMAND_SYMBOLS_LINUX_ELF_FILE_H

#include <elfutils/libdw.h>

#include "scanner/image/image.h"

/* Zeroed, it is closed. */
struct ls_elf_file {
    Elf *elf;
    int fd;
    const char *path;
    struct ls_image image;
    bool has_dwarf, has_symtab;
    uint64_t code_start;
    Elf_Scn *lines;
};

/* Fails unless the file has that build id, or has none where `build_id` is "". */
bool ls_elf_file_open(struct ls_elf_file *file, const char *path, const char *build_id);
void ls_elf_file_close(struct ls_elf_file *file);

/* NULL if the file has no DWARF that can be read. End it before closing the file. */
Dwarf *ls_elf_file_dwarf(struct ls_elf_file *file);

#endif
