// A global table is cleared inside the C library.
// event: overwritten in reset_routes
#include "scenario.h"

static void *volatile routes[512];

static NOINLINE void add_route(int slot)
{
    put(&routes[slot], 64);
    NO_TAIL();
}
static NOINLINE void reset_routes(void)
{
    memset((void *)routes, 0, opaque(sizeof routes));
    NO_TAIL();
}

int main(void)
{
    add_route(300), reset_routes();
    return finish();
}
