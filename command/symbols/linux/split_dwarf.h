/* Split DWARF, where the linked file keeps only a skeleton of each unit. */
#ifndef LS_COMMAND_SYMBOLS_LINUX_SPLIT_DWARF_H
#define LS_COMMAND_SYMBOLS_LINUX_SPLIT_DWARF_H

#include "command/symbols/linux/elf_file.h"

/* The entry that has a unit's functions: the split one where it can be found, or else the unit's
 * own. libdw looks only once, so nothing else may have asked it for the split unit. */
Dwarf_Die ls_whole_unit(struct ls_elf_file *file, Dwarf_Die *unit);

#endif
