#include "scanner/libc/stream_lists.h"

/* Here streams are slots of arrays that the library owns, and not blocks that could be lost. */
void ls_list_stream_links(struct ls_address_space space, ls_ranges *links, struct ls_arena *arena)
{
    (void)space;
    (void)links;
    (void)arena;
}
