/* No copy is ever taken here. */
#include "scanner/pages/headroom.h"

bool ls_has_room_for_copy(int process)
{
    (void)process;
    return false;
}

void ls_offer_to_oom_killer(int copy)
{
    (void)copy;
}
