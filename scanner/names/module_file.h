/* The file that a loaded module came from. */
#ifndef LS_NAMES_MODULE_FILE_H
#define LS_NAMES_MODULE_FILE_H

#include "scanner/names/symbol_table.h"

/* Section headers and most symbols are not loaded. So this puts the file at `path` in the place of
 * a loaded image, unless that file is gone or replaced. See ls_unmap_module_file(). */
void ls_prefer_module_file(struct ls_image *image, const char *path);

#endif
