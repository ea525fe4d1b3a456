/* Identifies a stack across runs and builds. docs/baselines.md says what it depends on. */
#ifndef LS_REPORT_FINGERPRINT_H
#define LS_REPORT_FINGERPRINT_H

#include "report/model.h"

/* A hash of the stack's functions, inlined ones included. Addresses, lines, folders and the
 * compiler's suffixes play no part, so two calls from one function share a fingerprint.
 * A frame without a name counts by its module's file name and its offset. */
uint64_t ls_stack_fingerprint(const struct ls_report *report, const struct ls_stack *stack);

#endif
