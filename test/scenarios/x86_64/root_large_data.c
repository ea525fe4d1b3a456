// The medium code model puts large arrays in .ldata and .lbss.
// expect: direct=77/1 indirect=0/0
// flags: -mcmodel=medium
#include "scenario.h"

static void *volatile in_ldata[20000] = {(void *)1};
static void *volatile in_lbss[20000];

int main(void)
{
    put(&in_ldata[19999], 200);
    put(&in_lbss[19999], 400);
    lose_marker();
    return finish();
}
