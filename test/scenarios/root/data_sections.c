// Blocks kept from initialised data, from both ends of a large bss array and from a
// writable section with a name of the program's choosing.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *volatile in_data = (void *)1;
static void *volatile in_bss[100000];
static void *volatile in_custom __attribute__((section("case_registry"))) = (void *)1;

int main(void)
{
    put(&in_data, 100);
    put(&in_bss[0], 200);
    put(&in_bss[99999], 400);
    put(&in_custom, 800);
    lose_marker();
    return finish();
}
