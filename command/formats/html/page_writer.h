/* What the parts that write the page's data share. page/types.js describes that data. */
#ifndef LS_COMMAND_FORMATS_HTML_PAGE_WRITER_H
#define LS_COMMAND_FORMATS_HTML_PAGE_WRITER_H

#include "command/analysis/places.h"
#include "command/analysis/request.h"
#include "scanner/text/json_writer.h"

struct ls_page {
    struct ls_json json;
    const struct ls_request *request;
    const struct ls_report *report;
    struct ls_places places;
    uint32_t *own_lines; /* For each stack, the place that it is charged to. */
};

void ls_page_text(struct ls_page *page, const char *key, const char *text);
void ls_page_words(struct ls_page *page, const char *key, struct ls_words words);
void ls_page_amount(struct ls_page *page, const char *key, struct ls_amount amount);
/* LS_NONE becomes -1. */
void ls_page_index(struct ls_page *page, const char *key, uint32_t index);

/* The place of the stack's allocation function, or LS_NONE. */
uint32_t ls_page_hook(const struct ls_page *page, const struct ls_stack *stack);

/* Each writes the member of the data that it is named for. */
void ls_page_details(struct ls_page *page);
void ls_page_resident(struct ls_page *page);
void ls_page_timeline(struct ls_page *page);

#endif
