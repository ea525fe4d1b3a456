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

/* The name under which other modules need it, or "". */
const char *ls_soname(const struct link_map *module);
bool ls_needs_library(const struct link_map *module, const char *soname);

struct ls_definition ls_find_in(const struct link_map *module, const char *name);

/* Unlike that, this runs no ifunc resolver, so the module need not be relocated. */
bool ls_defines(const struct link_map *module, const char *name);

/* Whether a module needs another to define `name`. */
bool ls_imports(const struct link_map *module, const char *name);

/* A word that the loader fills in from a name, now or at the first call. */
struct ls_reference {
    const struct link_map *module;
    const char *name;
    uintptr_t *slot;
    bool is_import; /* The module has no definition of its own. */
};

/* Gives `test` each of a module's references, until it returns true. */
typedef bool ls_reference_test(const struct ls_reference *reference, void *context);
bool ls_any_reference(const struct link_map *module, ls_reference_test *test, void *context);

/* The first definition in search order: of all, or of those after leakscan's module. */
struct ls_definition ls_find_first(const char *name);
struct ls_definition ls_find_next(const char *name);

/* The C library. */
const struct link_map *ls_libc_link_map(void);
bool ls_is_in_libc(uintptr_t address);

/* glibc's own definition, in whichever of its modules, whoever else has that name. */
struct ls_definition ls_find_in_glibc(const char *name);

#endif
