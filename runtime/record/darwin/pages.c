#include "runtime/record/clearing.h"
#include "scanner/pages/mappings.h"

static void clear(void *context, struct ls_range range)
{
    (void)context;
    memset((void *)range.start, 0, range.end - range.start);
}

/* MADV_DONTNEED keeps the contents here. */
bool ls_replace_with_zero_pages(struct ls_range pages)
{
    return ls_pages_in_memory(pages, clear, NULL);
}
