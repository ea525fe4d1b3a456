/* Suppressions in LeakSanitizer's form and in Valgrind's. */
#ifndef LS_REPORT_SUPPRESSIONS_H
#define LS_REPORT_SUPPRESSIONS_H

#include "report/model.h"

/* A zeroed set is empty. */
struct ls_suppressions {
    LS_VECTOR(struct ls_suppression) rules;
};

/* Adds the rules in `text`, which came from the file called `origin`.
 * Returns NULL, or a message that names the file and the bad line. */
const char *ls_suppressions_parse(struct ls_suppressions *set, struct ls_bytes text,
                                  const char *origin, struct ls_arena *arena);

/* Lists the rules in `report->suppressions`, in order and as yet unused. */
void ls_suppressions_list(const struct ls_suppressions *set, struct ls_report *report,
                          struct ls_arena *arena);

/* The index of the first rule that excuses the stack's direct or indirect leaks, or LS_NONE. */
uint32_t ls_suppressions_match(const struct ls_suppressions *set, const struct ls_report *report,
                               const struct ls_stack *stack, bool direct);

#endif
