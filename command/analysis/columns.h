/* Rows of figures with a label each, printed in columns as wide as they need to be. */
#ifndef LS_COMMAND_ANALYSIS_COLUMNS_H
#define LS_COMMAND_ANALYSIS_COLUMNS_H

#include "command/analysis/request.h"

enum { LS_MOST_COLUMNS = 12 };

struct ls_columns {
    const struct ls_request *request;
    const char *title; /* May be NULL. */
    /* Ends with NULL. The last column holds the labels, which are printable. */
    const char *headings[LS_MOST_COLUMNS + 1];
    const char *bar; /* The heading of a column to draw as bars too, or NULL. */
    LS_VECTOR(const char *) cells;
};

size_t ls_columns_count(const struct ls_columns *table);

/* Each adds the next cell, row by row. */
void ls_columns_text(struct ls_columns *table, const char *text);
void ls_columns_number(struct ls_columns *table, int64_t value);

/* Writes a blank line and the table, or nothing if it has no rows. */
void ls_columns_write(const struct ls_columns *table);

#endif
