#include "command/analysis/columns.h"

#include <stdlib.h>
#include <string.h>

#include "command/analysis/cost.h"
#include "command/base/must.h"

static const char full_bar[] = "##############################";

struct layout {
    size_t columns;
    int widths[LS_MOST_COLUMNS];
    size_t bar_column;
    double longest_bar;
};

size_t ls_columns_count(const struct ls_columns *table)
{
    size_t count = 1;
    while (table->headings[count])
        count++;
    return count;
}

void ls_columns_text(struct ls_columns *table, const char *text)
{
    struct ls_arena *arena = table->request->arena;
    LS_MUST_PUSH(arena, &table->cells, ls_arena_text(arena, text, strlen(text)));
}

void ls_columns_number(struct ls_columns *table, int64_t value)
{
    ls_columns_text(table, ls_number(table->request->report, value).text);
}

static double bar_size(const char *cell)
{
    return (double)ls_magnitude(strtoll(cell, NULL, 10));
}

static struct layout measure(const struct ls_columns *table)
{
    struct layout layout = {.columns = ls_columns_count(table), .bar_column = SIZE_MAX};
    for (size_t column = 0; column < layout.columns; column++) {
        size_t width = strlen(table->headings[column]);
        bool is_bar = table->bar && !strcmp(table->bar, table->headings[column]);
        for (size_t at = column; at < table->cells.count; at += layout.columns) {
            const char *cell = table->cells.items[at];
            width = ls_max(width, strlen(cell));
            if (is_bar && bar_size(cell) > layout.longest_bar)
                layout.longest_bar = bar_size(cell);
        }
        layout.widths[column] = (int)width;
        if (is_bar)
            layout.bar_column = column;
    }
    return layout;
}

static void write_row(struct ls_output *out, const struct layout *layout, const char *const *cells)
{
    size_t last = layout->columns - 1;
    for (size_t column = 0; column < last; column++)
        ls_print(out, "  %*s", layout->widths[column], cells[column]);
    double size = layout->longest_bar > 0 ? bar_size(cells[layout->bar_column]) : 0;
    if (size > 0)
        ls_print(out, "  %-*s  %.*s", layout->widths[last], cells[last],
                 1 + (int)(size / layout->longest_bar * (sizeof full_bar - 2)), full_bar);
    else if (*cells[last])
        ls_print(out, "  %s", cells[last]);
    ls_write_text(out, "\n");
}

void ls_columns_write(const struct ls_columns *table)
{
    struct ls_output *out = table->request->out;
    if (!table->cells.count)
        return;
    ls_write_text(out, "\n");
    if (table->title)
        ls_print(out, "%s:\n", table->title);
    struct layout layout = measure(table);
    write_row(out, &layout, table->headings);
    for (size_t at = 0; at < table->cells.count; at += layout.columns)
        write_row(out, &layout, &table->cells.items[at]);
}
