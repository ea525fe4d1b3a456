/* Marks a surveyed process from its roots. */
#ifndef LS_ROOTS_SCAN_H
#define LS_ROOTS_SCAN_H

#include "scanner/mark/leaks.h"
#include "scanner/mark/marker.h"
#include "scanner/roots/origins.h"

struct ls_scan {
    struct ls_marker_settings marking; /* With a trail, its roots are indexes into `origins`. */
    /* Asked about each block that no root reaches: why it is a root itself, or NULL. */
    const char *(*keeps_itself)(const struct ls_block *block);

    struct ls_origins origins;
    struct ls_leaks leaks;
};

/* Gives false when memory runs out. */
bool ls_scan(struct ls_scan *scan, struct ls_survey *survey);

#endif
