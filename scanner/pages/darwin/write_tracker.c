/* It would shorten the pause before a copy, and none is ever taken here. */
#include "scanner/pages/write_tracker.h"

bool ls_write_tracker_open(struct ls_write_tracker *tracker)
{
    *tracker = (struct ls_write_tracker){-1, -1};
    return false;
}

void ls_write_tracker_close(struct ls_write_tracker *tracker)
{
    (void)tracker;
}

bool ls_write_tracker_add(const struct ls_write_tracker *tracker, struct ls_range range)
{
    (void)tracker;
    (void)range;
    return false;
}

bool ls_write_tracker_take(const struct ls_write_tracker *tracker, struct ls_range range,
                           bool again, ls_range_fn *visit, void *context)
{
    (void)again;
    (void)visit;
    (void)context;
    return ls_write_tracker_add(tracker, range);
}

size_t ls_copy_if_mapped(void *to, uintptr_t from, size_t size)
{
    (void)to;
    (void)from;
    (void)size;
    return 0;
}
