add_library(leakscan_image STATIC
    image.c walk.c
    elf.c elf_sections.c elf_symbols.c
    macho.c macho_fat.c macho_sections.c macho_symbols.c)
