#ifndef LS_RUNTIME_CHECK_INVENTORY_H
#define LS_RUNTIME_CHECK_INVENTORY_H

#include "runtime/check/job.h"

/* Adds what a snapshot says of all live blocks, not only the leaked ones: totals by stack, holders
 * and areas. The scan must have had a trail. */
void ls_take_inventory(struct ls_job *job, const struct ls_scan *scan, struct ls_survey *survey);

#endif
