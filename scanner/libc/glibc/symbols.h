/* Finds dynamic symbols in the loader's tables. Unlike dlsym, it never allocates, locks or changes
 * dlerror(). Call it only while no module can be unloaded. */
#ifndef LS_LIBC_GLIBC_SYMBOLS_H
#define LS_LIBC_GLIBC_SYMBOLS_H

#include <link.h>

#include "scanner/base/common.h"

struct ls_definition {
    const struct link_map *module;
    ElfW(Sym) * symbol;
    void *address; /* NULL if there is no definition. */
};

/* The module that holds leakscan's own code. */
const struct link_map *ls_own_link_map(void);
const struct link_map *ls_link_map_at(uintptr_t address); /* Or NULL. */
const struct link_map *ls_first_link_map(void);

struct ls_definition ls_find_in(const struct link_map *module, const char *name);

/* Whether a module needs another to define `name`. */
bool ls_imports(const struct link_map *module, const char *name);

/* Iterates over the words that the loader fills in for such a need, from a cursor of 0. */
uintptr_t *ls_next_import_slot(const struct link_map *module, const char *name, size_t *cursor);

/* The first definition in search order: of all, or of those after leakscan's module. */
struct ls_definition ls_find_first(const char *name);
struct ls_definition ls_find_next(const char *name);

/* The C library. */
const struct link_map *ls_libc_link_map(void);
bool ls_is_in_libc(uintptr_t address);

#endif
