/* What a check tells apart: kinds of root, and parts of the address space. Each row is a constant
 * and its key in a snapshot. The fields named are those of a report's `struct ls_root`. */
#ifndef LS_MODEL_KINDS_H
#define LS_MODEL_KINDS_H

#include "scanner/base/common.h"

#define LS_ROOT_KINDS(ROW)                                                         \
    /* `name` is the symbol, or the section where there is none; with `module`. */ \
    ROW(LS_ROOT_GLOBAL, "global")                                                  \
    /* With `thread`, and with `frame` if the stack could be unwound that far. */  \
    ROW(LS_ROOT_STACK, "stack")                                                    \
    ROW(LS_ROOT_REGISTERS, "registers")                                            \
    /* With `thread`; `name` and `module` where the variable is known. */          \
    ROW(LS_ROOT_THREAD_LOCAL, "thread_local")                                      \
    /* Memory that the program mapped; `name` describes it. */                     \
    ROW(LS_ROOT_MAPPING, "mapping")                                                \
    /* Given to leakscan_add_root(). */                                            \
    ROW(LS_ROOT_REGISTERED, "registered")                                          \
    /* The loader's blocks, ignored blocks and the like; `name` says which. */     \
    ROW(LS_ROOT_OTHER, "other")                                                    \
    /* No root at all: the direct leaks of `stack`. */                             \
    ROW(LS_ROOT_LEAK, "leak")

#define LS_KIND_CONSTANT(constant, key) constant,
enum ls_root_kind { LS_ROOT_KINDS(LS_KIND_CONSTANT) LS_ROOT_KIND_COUNT };

#define LS_AREA_KINDS(ROW)                  \
    ROW(LS_AREA_HEAP, "heap")               \
    ROW(LS_AREA_DATA, "data")               \
    ROW(LS_AREA_ZEROED_DATA, "zeroed_data") \
    /* Code and constants. */               \
    ROW(LS_AREA_CODE, "code")               \
    ROW(LS_AREA_STACK, "stack")             \
    ROW(LS_AREA_MAPPING, "mapping")         \
    ROW(LS_AREA_LEAKSCAN, "leakscan")

enum ls_area_kind { LS_AREA_KINDS(LS_KIND_CONSTANT) LS_AREA_KIND_COUNT };

/* A part of the address space. */
struct ls_area {
    enum ls_area_kind kind;
    const char *name; /* A module's or file's path, or a description. */
    uint64_t start;
    int64_t size, resident;
    /* The rest describes the live blocks of a heap area. Gaps lie between usable extents. */
    int64_t blocks, asked, usable, gaps, gap_bytes, largest_gap;
    int64_t pages_with_blocks, most_blocks_per_page;
};

/* Live blocks whose size asked for is at most `up_to`, and above the class before. */
struct ls_size_class {
    uint64_t up_to;
    int64_t blocks, asked, usable;
};

#endif
