/* A check: from a subject and options to a report. */
#ifndef LS_CHECK_CHECK_H
#define LS_CHECK_CHECK_H

#include "scanner/mark/leaks.h"
#include "scanner/mark/marker.h"
#include "scanner/roots/root_set.h"
#include "scanner/suppress/rule_cache.h"
#include "scanner/suppress/suppressions.h"

struct ls_check_options {
    struct ls_root_options roots;
    bool inventory; /* Also account for the blocks that are not leaked, as a snapshot does. */
    bool only_new;  /* Leave out the blocks with LS_BLOCK_REPORTED. */
    bool list_objects;
    uintptr_t asked; /* With an inventory: an address whose block is to be among the findings. */
    struct ls_suppressions suppressions;
    struct ls_rule_cache *rule_cache; /* May be NULL. */
    uint64_t rules_hash;
    ls_parallel_fn *parallel; /* May be NULL. */
    unsigned threads;

    /* The caller's own steps. Each may be NULL. */
    void *context;
    /* While every block and root can still be looked at, and the unmarked ones are known. */
    void (*after_marking)(void *context, struct ls_root_set *roots, const struct ls_leaks *leaks);
    /* The subject is not read again, so its threads may run. Only `describer.stack` is still
     * called. This comes once, even if marking failed. */
    void (*release_subject)(void *context);
    /* Gives the report's frames and roots their names. It comes at most once, when they are needed.
     */
    ls_error (*name_frames)(void *context, bool has_leaks);
};

/* Indexes are into the report. `address` is 0 if there is no such block. */
struct ls_asked_block {
    uintptr_t address;
    uint64_t size;
    uint32_t stack;
    uint32_t holder; /* LS_NONE if no root reaches it. */
};

/* What a caller may want beyond the report. */
struct ls_findings {
    size_t block_count;
    struct ls_leaks leaks; /* Classified. Empty if none is new and only those were asked for. */
    ls_error naming_problem;
    struct ls_asked_block asked;
};

/* Adds to `report`, in which the caller has described the process. What makes the check incomplete
 * is among its problems. If `arena` has failed afterwards, the report is worthless. */
struct ls_findings ls_check_subject(const struct ls_subject *subject,
                                    const struct ls_check_options *options,
                                    struct ls_report *report, struct ls_arena *arena);

/* Says why a check is incomplete, even when memory has run out. */
void ls_report_add_problem(struct ls_report *report, ls_error problem, struct ls_arena *arena);

#endif
