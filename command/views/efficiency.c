#include "command/views/efficiency.h"

#include <stdio.h>
#include <string.h>

#include "command/analysis/columns.h"
#include "command/analysis/places.h"
#include "scanner/names/function_names.h"

static const char *name_of(const char *path, struct ls_arena *arena)
{
    static const char *const names[][2] = {{"libc.so.", "glibc"},
                                           {"libjemalloc", "jemalloc"},
                                           {"libtcmalloc", "tcmalloc"},
                                           {"libmimalloc", "mimalloc"}};
    const char *file = ls_printable(arena, ls_file_name(path));
    for (size_t i = 0; i < LS_COUNT_OF(names); i++)
        if (!strncmp(file, names[i][0], strlen(names[i][0])))
            return ls_arena_format(arena, "%s (%s)", names[i][1], file);
    return *file ? file : "the program's own";
}

static void add_row(struct ls_columns *table, const struct ls_allocator_peak *peak)
{
    struct ls_arena *arena = table->request->arena;
    ls_columns_number(table, peak->asked.bytes);
    ls_columns_number(table, peak->asked.blocks);
    ls_columns_number(table, peak->usable);
    ls_columns_number(table, peak->resident);
    ls_columns_number(table, peak->usable - peak->asked.bytes);
    ls_columns_number(table, peak->resident > peak->usable ? peak->resident - peak->usable : 0);
    char share[32] = "-";
    if (peak->resident)
        (void)snprintf(share, sizeof share, "%.1f%%",
                       100.0 * (double)peak->asked.bytes / (double)peak->resident);
    ls_columns_text(table, ls_arena_format(arena, "%s", share));
    ls_columns_text(table, name_of(peak->allocator, arena));
}

void ls_write_efficiency(const struct ls_request *request, const struct ls_allocator_peak *peaks,
                         size_t count)
{
    struct ls_columns table = {.request = request,
                               .headings = {"ASKED", "BLOCKS", "USABLE", "RESIDENT", "ROUNDING",
                                            "FRAGMENTATION", "EFFICIENCY", "ALLOCATOR"}};
    bool has_untouched_pages = false;
    for (size_t i = 0; i < count; i++) {
        add_row(&table, &peaks[i]);
        has_untouched_pages |= peaks[i].resident < peaks[i].usable;
    }
    ls_print(request->out, "Bytes at the peak of the heap of %s\n",
             ls_printable(request->arena, peaks->program));
    ls_columns_write(&table);
    if (has_untouched_pages)
        ls_write_text(request->out, "\nWhere RESIDENT is below USABLE, blocks have pages that were "
                                    "never written, which hides fragmentation.\n");
}
