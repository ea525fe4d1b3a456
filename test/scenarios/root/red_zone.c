// A spinning leaf routine holds two blocks only at the two ends of the 128 bytes
// below its stack pointer, which the calling convention lets it use.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *spin(void *arg)
{
    uintptr_t near = disguised(100), far = disguised(200);
    scrub();
    spin_with_red_zone(near, far, &ready_count);
    return arg;
}

int main(void)
{
    return lose_marker_beside(spin);
}
