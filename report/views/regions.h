/* The tables of the regions view, which the HTML report shows too. */
#ifndef LS_VIEWS_REGIONS_H
#define LS_VIEWS_REGIONS_H

#include "report/views/table.h"

struct ls_region_tables {
    struct ls_table items[4];
};

struct ls_region_tables ls_region_tables(const struct ls_request *request);

#endif
