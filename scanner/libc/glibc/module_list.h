/* Finds the module around an address where glibc cannot, before 2.35, by walking the loader's list
 * without its lock. */
#ifndef LS_LIBC_GLIBC_MODULE_LIST_H
#define LS_LIBC_GLIBC_MODULE_LIST_H

#include "scanner/libc/modules.h"

bool ls_module_list_find(uintptr_t address, struct ls_loaded_module *module);

#endif
