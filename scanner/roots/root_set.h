/* Where marking starts in a subject, and the heap that it marks. */
#ifndef LS_ROOTS_ROOT_SET_H
#define LS_ROOTS_ROOT_SET_H

#include "scanner/mark/heap.h"
#include "scanner/model/kinds.h"
#include "scanner/roots/subject.h"

struct ls_root_options {
    unsigned kinds; /* A bit for each ls_root_kind to scan. */
    bool minimal_sections, unaligned;
    bool untagged; /* A word must be a plain address. Otherwise its top 16 bits may be anything. */
};

struct ls_root_span {
    struct ls_range range;
    enum ls_root_kind kind;
    uint32_t owner; /* The index of its module or thread. */
    const char *name;
    enum {
        LS_SPAN_WORDS,
        LS_SPAN_AT_HAND, /* Its words lie in our own memory, as registers do. */
        LS_SPAN_CODE,    /* Generated instructions, which hold addresses at any alignment. */
    } form;
};

struct ls_module_roots {
    const struct ls_subject_module *source;
    struct ls_range span;
    uint64_t tls_size, data_size, zeroed_size;
};

/* A stretch of stack, or a saved register, and the code that it belongs to. */
struct ls_stack_part {
    uintptr_t start, code;
};

struct ls_thread_roots {
    const struct ls_stopped_thread *state;
    struct ls_thread_memory memory;
    LS_VECTOR(struct ls_stack_part) frames, saved_registers; /* In address order. */
};

struct ls_root_set {
    const struct ls_subject *subject;
    struct ls_root_options options;
    struct ls_arena *arena;

    struct ls_memory_view view;
    struct ls_heap heap;

    LS_VECTOR(struct ls_module_roots) modules;
    LS_VECTOR(struct ls_thread_roots) threads;
    struct ls_idle_threads idle;
    LS_VECTOR(struct ls_root_span) spans;

    bool knows_system_allocator;
    ls_ranges stacks, heaps;
    ls_ranges never_roots; /* Not even inside a root. */
    ls_ranges accounted;   /* What is not a mapping of the program's own. */
};

/* Gives false when memory runs out. */
bool ls_root_set_find(struct ls_root_set *roots, const struct ls_subject *subject,
                      struct ls_root_options options, struct ls_arena *arena);

/* A thread's copy of a module's thread-local variables, or 0. */
uintptr_t ls_root_set_tls(const struct ls_root_set *roots, uintptr_t thread_pointer,
                          const struct ls_module_roots *module);

/* For the files of this folder. */
void ls_root_set_add_modules(struct ls_root_set *roots);
void ls_root_set_add_threads(struct ls_root_set *roots);
void ls_root_set_add(struct ls_root_set *roots, struct ls_root_span span);

#endif
