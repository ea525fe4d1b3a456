/* An ELF file, open for both the section walker and libdw. */
#ifndef LS_COMMAND_SYMBOLS_LINUX_ELF_FILE_H
#define LS_COMMAND_SYMBOLS_LINUX_ELF_FILE_H

#include <elfutils/libdw.h>

#include "scanner/base/arena.h"
#include "scanner/names/symbol_table.h"

/* Zeroed, it is closed. */
struct ls_elf_file {
    Elf *elf;
    int fd;
    const char *path;
    struct ls_image image;
    struct ls_arena arena; /* For sections that were unpacked or changed. */
    bool has_dwarf, has_symtab, has_zstd, strings_have_room;
    uint64_t code_start;
    Elf_Scn *lines;
};

/* A file of debug information that several others share, as dwz makes. */
struct ls_shared_link {
    const char *path; /* NULL if there is none. If relative, it starts beside the file. */
    char id[LS_BUILD_ID_TEXT_SIZE];
};

/* Fails unless the file has that id, where "" demands that it has none and NULL takes any. */
bool ls_elf_file_open(struct ls_elf_file *file, const char *path, const char *build_id);
void ls_elf_file_close(struct ls_elf_file *file);

/* Its build id, or the checksum that stands for one in DWARF 5's shared files, or "". */
void ls_elf_file_id(const struct ls_elf_file *file, char id[LS_BUILD_ID_TEXT_SIZE]);
struct ls_shared_link ls_elf_file_shared_link(const struct ls_elf_file *file);

const char *ls_elf_section_name(Elf *elf, Elf_Scn *section);
/* NULL if there is none with bytes in the file. */
Elf_Scn *ls_elf_file_section(const struct ls_elf_file *file, const char *name);

/* MiniDebugInfo: a packed file with the functions that a stripped one does not export. */
bool ls_elf_file_mini_debug_info(struct ls_elf_file *file, struct ls_image *image);

/* Makes the DWARF sections readable for libdw. */
void ls_elf_file_unpack(struct ls_elf_file *file);

/* `name` in the folder of the file that `path` leads to. */
const char *ls_path_beside(const char *path, const char *name, struct ls_arena *arena);

/* NULL if the file has no DWARF that can be read. End it before closing the file. */
Dwarf *ls_elf_file_dwarf(struct ls_elf_file *file);

#endif
