/* Finds the roots of a process whose other threads are stopped, or of a copy of it. */
#ifndef LS_ROOTS_SURVEY_H
#define LS_ROOTS_SURVEY_H

#include "scanner/libc/threads.h"
#include "scanner/mark/heap.h"
#include "scanner/model/kinds.h"
#include "scanner/os/registers.h"

typedef LS_VECTOR(uintptr_t) ls_words;

/* What only the runtime knows about the process. */
struct ls_subject {
    const struct ls_table *table;
    LS_VECTOR(struct ls_stopped_thread) threads;
    ls_mappings mappings;

    /* The checking thread as it was at its call into leakscan, and the stack used since. */
    struct ls_stopped_thread caller;
    struct ls_range caller_frames, own_stack;
    bool caller_is_ours;

    ls_ranges registered;
    ls_ranges own_variables; /* Those of leakscan, and of libraries that only it uses. */
    ls_ranges taken_by_sbrk;
    ls_ranges allocator_mappings;
    uintptr_t allocator_code; /* In a library that is nothing but an allocator, or 0. */
    bool uses_system_allocator;
    ls_words signal_stacks;

    unsigned root_kinds; /* A bit for each ls_root_kind to scan. */
    bool minimal_sections, unaligned, tight_arrays, tagged_pointers;
};

struct ls_root_span {
    struct ls_range range;
    enum ls_root_kind kind;
    uint32_t owner; /* The index of its module or thread. */
    const char *name;
};

struct ls_surveyed_module {
    struct ls_loaded_module loaded;
    const char *path;
    struct ls_image image; /* Of the file, if that is still the one that was loaded. */
    struct ls_range span;
    uint64_t tls_size, data_size, zeroed_size;
};

/* A stretch of stack, or a saved register, and the code that it belongs to. */
struct ls_stack_part {
    uintptr_t start, code;
};

struct ls_surveyed_thread {
    const struct ls_stopped_thread *state;
    struct ls_thread_memory memory;
    LS_VECTOR(struct ls_stack_part) frames, saved_registers; /* In address order. */
};

struct ls_survey {
    const struct ls_subject *subject;
    struct ls_arena *arena;
    ls_ranges readable;
    struct ls_pages pages;
    struct ls_memory_view view;
    struct ls_heap heap;

    LS_VECTOR(struct ls_surveyed_module) modules;
    LS_VECTOR(struct ls_surveyed_thread) threads;
    struct ls_idle_threads idle;
    LS_VECTOR(struct ls_root_span) spans;

    bool knows_system_allocator;
    ls_ranges own, stacks, heaps;
    ls_ranges never_roots; /* Not even inside a root. */
    ls_ranges accounted;   /* What is not a mapping of the program's own. */
};

/* Call this before any of leakscan's memory is unmapped, for `subject->mappings` must still be
 * true. Gives false when memory runs out. Close the survey either way. */
bool ls_survey_open(struct ls_survey *survey, const struct ls_subject *subject,
                    struct ls_arena *arena);
void ls_survey_close(struct ls_survey *survey);

/* For the survey's own parts. */
void ls_survey_modules(struct ls_survey *survey);
void ls_survey_threads(struct ls_survey *survey);
void ls_survey_add(struct ls_survey *survey, struct ls_root_span span);

#endif
