/* The tables of the regions view, which the HTML report shows too. */
#ifndef LS_COMMAND_VIEWS_REGIONS_H
#define LS_COMMAND_VIEWS_REGIONS_H

#include "command/analysis/columns.h"

struct ls_region_tables {
    struct ls_columns items[4];
};

struct ls_region_tables ls_region_tables(const struct ls_request *request);

#endif
