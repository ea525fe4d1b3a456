/* The code of another process: its modules, and what its C library says of itself. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_PROGRAM_PROGRAM_H
#define LS_COMMAND_OUTSIDE_LINUX_PROGRAM_PROGRAM_H

#include "scanner/roots/subject.h"
#include "scanner/unwind/unwinder.h"

/* Where a program is read from. The process may be running, so nothing read is believed. */
struct ls_program_source {
    bool (*read)(void *context, uintptr_t address, void *to, size_t size);
    void *context;
    const ls_mappings *mappings;
    struct ls_bytes auxiliary_vector;
    const char *roots[3];       /* To put before a module's path. Ends with NULL. */
    const char *process_folder; /* In /proc, or NULL. */
    const char **debug_folders; /* Ends with NULL. May be NULL. */
};

struct ls_program_module {
    struct ls_subject_module module;
    const char *file; /* Where it was found here, or NULL if it was rebuilt from memory. */
    uintptr_t dynamic_section;
};

struct ls_program {
    struct ls_program_source source;
    LS_VECTOR(struct ls_program_module) modules; /* In the order in which symbols are looked up. */
    const struct ls_program_module *libc, *loader; /* One module is both in a static program. */
    struct ls_space constants;                     /* What the modules' files give. */
    struct ls_foreign_code code;
    const struct ls_program_module *jemalloc; /* If that library's malloc is the one in use. */
    struct ls_range malloc_code, fork_code;
};

/* The files of `earlier`, which may be NULL, are used again. */
ls_error ls_program_read(struct ls_program *program, struct ls_program_source source,
                         const struct ls_program *earlier, struct ls_arena *arena);

/* Unmaps the files that `kept`, which may be NULL, does not have too. */
void ls_program_close(struct ls_program *program, const struct ls_program *kept);

/* An entry of the auxiliary vector, or 0. */
uintptr_t ls_program_value(const struct ls_program_source *source, uintptr_t type);

/* 0 if it cannot be read. */
uintptr_t ls_program_word(const struct ls_program *program, uintptr_t address);

/* The address of a symbol that the module defines, or 0. `module` may be NULL. */
uintptr_t ls_program_symbol(const struct ls_program_module *module, const char *name);

const struct ls_program_module *ls_program_module_at(const struct ls_program *program,
                                                     uintptr_t address);

/* Whether the module's dynamic symbols have one of that name, defined or not. */
bool ls_program_module_names(const struct ls_program *program,
                             const struct ls_program_module *module, const char *name);

/* Whether code outside the C library may call the function. */
bool ls_program_may_call(const struct ls_program *program, const char *name);

/* Why its blocks cannot be listed, or NULL. A malloc that may only wrap the C library's is taken
 * for that, unless `libc_is_unused`. */
ls_error ls_program_allocator_problem(const struct ls_program *program, bool libc_is_unused,
                                      struct ls_arena *arena);

/* Whether one of the thread's frames, up to a depth, is in any of `count` ranges. */
bool ls_program_is_under(const struct ls_program *program, const struct ls_registers *registers,
                         struct ls_stack_reader stack, const struct ls_range *ranges, size_t count);

/* For the files of this folder. */
bool ls_module_open(struct ls_program_module *result, const struct ls_program_source *source,
                    const struct ls_mapping *first, struct ls_arena *arena);
void ls_module_add_constants(const struct ls_program_module *module, struct ls_space *space,
                             struct ls_arena *arena);
void ls_program_find_allocator(struct ls_program *program);

#endif
