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

#define LS_RESIDENT_KINDS(ROW)                                               \
    /* The bytes that blocks asked for, by the stack that allocated them. */ \
    ROW(LS_RESIDENT_LIVE, "heap-live")                                       \
    ROW(LS_RESIDENT_LEAKED, "heap-leaked")                                   \
    /* What the allocator keeps, by the stack of the blocks that pin it. */  \
    ROW(LS_RESIDENT_FREE, "heap-free")                                       \
    /* Headers and padding, by the stack of their blocks. */                 \
    ROW(LS_RESIDENT_OVERHEAD, "heap-overhead")                               \
    /* By the stack that started the threads. */                             \
    ROW(LS_RESIDENT_STACKS, "stacks")                                        \
    /* These two by the stack that mapped them. */                           \
    ROW(LS_RESIDENT_MAPPINGS, "mappings")                                    \
    ROW(LS_RESIDENT_FILES, "files")                                          \
    ROW(LS_RESIDENT_LEAKSCAN, "leakscan")                                    \
    ROW(LS_RESIDENT_OTHER, "other")

enum ls_resident_kind { LS_RESIDENT_KINDS(LS_KIND_CONSTANT) LS_RESIDENT_KIND_COUNT };

/* The resident memory that has one cause. A report's rows add up to the kernel's figure. */
struct ls_resident_row {
    enum ls_resident_kind kind;
    uint32_t stack;   /* LS_NONE where none is known. */
    const char *name; /* A path or a description, where the kind and stack do not say it all. */
    int64_t count;    /* Of blocks, holes, threads or mappings. */
    int64_t bytes;
    int64_t shared;       /* The part of `bytes` that other processes have mapped too. */
    int64_t proportional; /* `bytes`, with each shared page divided among those that have it. */
    int64_t trimmable;    /* The part of `bytes` that malloc_trim() would give back. */
    int64_t swapped;      /* Not part of `bytes`. */
};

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
