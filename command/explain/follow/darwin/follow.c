#include "command/explain/follow/follow.h"

ls_error ls_follow_prepare(void)
{
    return "following a block is not supported on macOS";
}

void ls_follow_run(struct ls_follow *follow)
{
    follow->obstacle = ls_follow_prepare();
}
