#include "report/cli/writers.h"

static const char *write_view_as_text(const struct ls_request *request)
{
    return request->view->write_text(request);
}

const struct ls_view ls_views[] = {
    {0},
};

const struct ls_format ls_formats[] = {
    {"text", "The chosen view, for people.", write_view_as_text, false},
    {0},
};
