/* What libelf does not unpack itself. */
#ifndef LS_COMMAND_SYMBOLS_LINUX_UNPACK_H
#define LS_COMMAND_SYMBOLS_LINUX_UNPACK_H

#include <libelf.h>

#include "scanner/base/arena.h"

/* Makes libelf and libdw see other bytes as a section's. They must outlast the file. */
void ls_replace_section(Elf_Scn *section, void *bytes, size_t size);

bool ls_is_zstd_section(Elf_Scn *section);
/* Makes such a section a plain one. libelf knows only zlib before version 0.189,
 * and later ones may be built without zstd. */
void ls_unpack_zstd_section(Elf *elf, Elf_Scn *section, struct ls_arena *arena);

/* The contents of an xz stream, or no bytes if it is damaged or too large. */
struct ls_bytes ls_unpack_xz(struct ls_bytes packed, struct ls_arena *arena);

#endif
