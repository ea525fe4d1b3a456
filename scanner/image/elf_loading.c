#include "scanner/image/elf_loading.h"

#include "scanner/image/elf_reader.h"

struct ls_bytes ls_elf_interpreter(const struct ls_image *file)
{
    struct ls_elf_program program = ls_elf_find_program(file, ELF_PT_INTERP);
    struct ls_bytes path;
    return ls_bytes_part(file->bytes, program.offset, program.file_size, &path)
               ? path
               : (struct ls_bytes){0};
}

struct ls_page_rights ls_elf_page_rights(const struct ls_image *image, uintptr_t address,
                                         size_t page_size)
{
    address -= image->slide;
    struct ls_elf_program relro = ls_elf_find_program(image, ELF_PT_GNU_RELRO);
    struct ls_range protected = {ls_align_down(relro.address, page_size),
                                 ls_align_down(relro.address + relro.size, page_size)};
    for (uint64_t i = 0; i < image->elf.programs.count && !ls_range_has(protected, address); i++) {
        struct ls_elf_program load = ls_elf_program(image, i);
        if (load.type == ELF_PT_LOAD && ls_lies_within(address, 1, load.address, load.size))
            return (struct ls_page_rights){load.flags & ELF_PF_W, load.flags & ELF_PF_X};
    }
    return (struct ls_page_rights){0};
}
