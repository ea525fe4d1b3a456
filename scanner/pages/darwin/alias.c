#include "scanner/pages/alias.h"

/* There is no resident view here for a check to disturb. */
void ls_read_by_alias(const struct ls_pages *pages, const ls_mappings *mappings,
                      struct ls_range range, ls_aliased_fn *visit, void *context)
{
    (void)pages;
    (void)mappings;
    visit(context, range, range.start);
}
