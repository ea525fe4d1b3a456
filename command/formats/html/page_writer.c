#include "command/formats/html/page_writer.h"

void ls_page_text(struct ls_page *page, const char *key, const char *text)
{
    ls_json_text(&page->json, key, ls_printable(page->request->arena, text));
}

void ls_page_words(struct ls_page *page, const char *key, struct ls_words words)
{
    ls_json_begin_array(&page->json, key);
    LS_FOR_EACH (word, &words)
        ls_page_text(page, NULL, *word);
    ls_json_end_array(&page->json);
}

void ls_page_amount(struct ls_page *page, const char *key, struct ls_amount amount)
{
    ls_json_begin_array(&page->json, key);
    ls_json_number(&page->json, NULL, amount.bytes);
    ls_json_number(&page->json, NULL, amount.blocks);
    ls_json_end_array(&page->json);
}

void ls_page_index(struct ls_page *page, const char *key, uint32_t index)
{
    ls_json_number(&page->json, key, index == LS_NONE ? -1 : (int64_t)index);
}

uint32_t ls_page_hook(const struct ls_page *page, const struct ls_stack *stack)
{
    return ls_first_caller(page->report, stack) ? page->places.of_frame[stack->frames[0]].items[0]
                                                : LS_NONE;
}
