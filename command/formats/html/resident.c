/* The resident view's rows. */
#include "command/analysis/resident.h"

#include "command/formats/html/page_writer.h"
#include "scanner/model/snapshot_schema.h"

static void write_figures(struct ls_page *page, const struct ls_resident_row *row)
{
    ls_json_number(&page->json, "bytes", row->bytes);
    ls_json_number(&page->json, "shared", row->shared);
    ls_json_number(&page->json, "swapped", row->swapped);
}

void ls_page_resident(struct ls_page *page)
{
    if (!page->report->resident.count)
        return;
    struct ls_json *json = &page->json;
    struct ls_residency residency = ls_residency_of(page->request);
    ls_json_begin_object(json, "resident");
    write_figures(page, &residency.total);
    ls_json_number(json, "proportional", residency.total.proportional);
    ls_json_number(json, "trimmable", residency.total.trimmable);
    ls_json_flag(json, "isEstimate", page->report->resident_estimated);
    ls_json_flag(json, "isTree", page->report->is_tree);
    ls_json_begin_array(json, "rows");
    LS_FOR_EACH (row, &residency.rows) {
        ls_json_begin_object(json, NULL);
        ls_json_text(json, "kind", ls_resident_kinds[row->kind]);
        ls_json_text(json, "cause", ls_resident_cause(&page->places, row, 0));
        ls_page_index(page, "stack", row->stack);
        write_figures(page, row);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
}
