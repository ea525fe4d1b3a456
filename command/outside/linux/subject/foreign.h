/* Another process that does not change any more, as the subject of a check. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_SUBJECT_FOREIGN_H
#define LS_COMMAND_OUTSIDE_LINUX_SUBJECT_FOREIGN_H

#include "command/outside/linux/program/program.h"
#include "command/outside/outside.h"
#include "scanner/kinds/kinds.h"
#include "scanner/libc/glibc/layout.h"
#include "scanner/mark/leaks.h"
#include "scanner/roots/root_set.h"

struct ls_foreign {
    /* The caller fills in these, and the subject's page size, mappings, pages, threads and held
     * words. */
    const struct ls_inspection *inspection;
    struct ls_report *report;
    struct ls_arena *arena;
    struct ls_program program;
    struct ls_space memory; /* Without what the modules' files give. */
    struct ls_subject subject;
    const char **thread_names; /* May be NULL. */
    bool knows_signal_stacks;
    /* May be NULL. Asked only if blocks seem lost: why pointers to them may have been missed. */
    ls_error (*doubt)(void *context, struct ls_root_set *roots);
    void *context;

    struct ls_libc libc;
    ls_ranges thread_locals;
    struct ls_table *table;
    struct ls_digest digest;
    struct ls_kinds kinds;
    struct ls_map frame_by_address, module_by_address;
    size_t unclaimed_signal_stacks;
    ls_error doubted;
};

/* Fills in the report, but for the process's description and the names of frames. */
ls_error ls_foreign_check(struct ls_foreign *foreign);

/* It no longer reads the process's memory. */
void ls_foreign_name(struct ls_foreign *foreign);

/* For the files of this folder. */
void ls_foreign_find_threads(struct ls_foreign *foreign);
ls_error ls_foreign_find_blocks(struct ls_foreign *foreign);
void ls_foreign_find_nodes(struct ls_foreign *foreign, const struct ls_leaks *leaks);
struct ls_describer ls_foreign_describer(struct ls_foreign *foreign);
void ls_foreign_add_contents(struct ls_foreign *foreign, const struct ls_leaks *leaks);

#endif
