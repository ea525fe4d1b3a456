add_library(leakscan_image STATIC image.c walk.c elf.c elf_sections.c elf_symbols.c)
