/* Accounts for every resident byte of a subject. docs/dev/resident.md has the method. */
#ifndef LS_RESIDENT_RESIDENT_H
#define LS_RESIDENT_RESIDENT_H

#include "scanner/resident/ledger.h"
#include "scanner/roots/root_set.h"

/* Adds the report's resident rows, if the subject has a footprint. The heap has been marked. */
void ls_account_for_resident(const struct ls_root_set *roots, struct ls_report *report);

/* Once leaks have been judged: those that were excused are not shown as leaked. */
void ls_resident_note_excuses(struct ls_report *report);

/* For the files of this folder: charges every block, and the rest of `roots->heaps` that is not
 * `taken`. */
void ls_account_for_heaps(struct ls_ledger *ledger, const struct ls_root_set *roots,
                          const ls_ranges *taken);

#endif
