/* What came of comparing a report with a baseline. */
#ifndef LS_MODEL_BASELINE_H
#define LS_MODEL_BASELINE_H

#include "scanner/model/model.h"

struct ls_baseline_outcome {
    struct ls_amount known; /* Leaks that the baseline excused. */
    struct ls_amount fixed; /* Leaks of the baseline that are gone. */
    LS_VECTOR(const char *) fixed_places;
    bool of_many_processes; /* Then what is gone from this one may be another's. */
};

#endif
