/* --fold: finds a project's allocation wrappers from the shape of its stacks. */
#ifndef LS_COMMAND_NARROW_FOLD_H
#define LS_COMMAND_NARROW_FOLD_H

#include "scanner/model/model.h"

struct ls_folding {
    LS_VECTOR(const char *) wrappers; /* Printable, and as --alloc-fn takes them. */
    bool has_library;                 /* Functions of the C or C++ library were folded too. */
    uint32_t *places; /* For each stack, how many of its first places are wrappers. */
};

struct ls_folding ls_find_wrappers(const struct ls_report *report, struct ls_arena *arena);

#endif
