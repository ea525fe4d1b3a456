/* A report's resident rows, arranged for reading: in the resident view, watch and the HTML report.
 */
#ifndef LS_COMMAND_ANALYSIS_RESIDENT_H
#define LS_COMMAND_ANALYSIS_RESIDENT_H

#include "command/analysis/places.h"
#include "command/analysis/request.h"

struct ls_residency {
    struct ls_resident_row total, kinds[LS_RESIDENT_KIND_COUNT];
    /* One for each cause that has memory or whose memory changed, the largest first. What is below
     * the threshold is joined into one row of its kind, so the rows still add up. */
    LS_VECTOR(struct ls_resident_row) rows;
};

struct ls_residency ls_residency_of(const struct ls_request *request);

/* A row's cause on one printable line, such as "started by PLACE < CALLER". */
const char *ls_resident_cause(const struct ls_places *places, const struct ls_resident_row *row,
                              size_t most_places);

#endif
