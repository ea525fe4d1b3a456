/* Finds the files that describe a module. */
#ifndef LS_COMMAND_SYMBOLS_LINUX_FIND_FILES_H
#define LS_COMMAND_SYMBOLS_LINUX_FIND_FILES_H

#include "command/symbols/debug_info.h"
#include "command/symbols/linux/elf_file.h"

/* Opens the most telling file of the module's build: one with DWARF, else one with a full symbol
 * table, else any. Gives false if there is none. */
bool ls_find_module_file(const struct ls_module *module, struct ls_debug_search *search,
                         struct ls_elf_file *best);

/* Opens the file to which dwz has moved what `user` has in common with others, if there is one. */
void ls_find_shared_file(const struct ls_elf_file *user, struct ls_debug_search *search,
                         struct ls_elf_file *shared);

#endif
