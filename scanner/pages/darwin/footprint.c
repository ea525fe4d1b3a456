#include "scanner/pages/footprint.h"

/* Compressed and reusable pages make the system's figure one that regions do not add up to. */
void ls_footprint_read(struct ls_footprint *footprint, int process, struct ls_arena *arena)
{
    (void)process;
    (void)arena;
    *footprint = (struct ls_footprint){0};
}
