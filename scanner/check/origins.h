/* Says whose variable a word of a root is. */
#ifndef LS_CHECK_ORIGINS_H
#define LS_CHECK_ORIGINS_H

#include "scanner/base/map.h"
#include "scanner/roots/root_set.h"

struct ls_origin {
    enum ls_root_kind kind;
    const char *name;        /* Mangled, and possibly inside a module's file. */
    uint32_t module, thread; /* Indexes into the roots, or LS_NONE. */
    uintptr_t code;          /* In the function whose frame it is, or 0. */
};

/* Start from `{.roots = roots}`. */
struct ls_origins {
    struct ls_root_set *roots;
    LS_VECTOR(struct ls_origin) list;
    struct ls_map index_by_hash;
    struct ls_variables *variables; /* By module, read when first needed. */
};

#define LS_NO_OFFSET UINT64_MAX

/* The index of the origin of the word at `at` in `span`, or LS_NONE when memory runs out. If the
 * word is in a module's variable that has no name, `offset` gets what a symbol table would know it
 * by, and otherwise LS_NO_OFFSET. */
uint32_t ls_origin_of(struct ls_origins *origins, const struct ls_root_span *span, uintptr_t at,
                      uint64_t *offset);

#endif
