#include "report/cli/writers.h"

#include "report/formats/findings.h"
#include "report/formats/text.h"

static const char *write_leaks(const struct ls_request *request)
{
    struct ls_text_style style = {.color = request->color,
                                  .show_suppressions = !request->report->is_difference};
    ls_write_leaks_text(request->out, request->report, &style, request->arena);
    return NULL;
}

static const char *write_view_as_text(const struct ls_request *request)
{
    return request->view->write_text(request);
}

const struct ls_view ls_views[] = {
    {"leaks", "Leaked blocks, by the stack that allocated them.", write_leaks, false},
    {0},
};

const struct ls_format ls_formats[] = {
    {"text", "The chosen view, for people.", write_view_as_text, false},
    {"suppressions", "Entries that excuse these leaks in later runs.", ls_write_suppressions,
     false},
    {0},
};
