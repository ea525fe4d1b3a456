// A spinning thread holds one block in each of its general registers but
// the stack and frame pointers, and nowhere else.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static uintptr_t masked[GENERAL_REGISTERS];

static void *spin(void *arg)
{
    disguise_each(masked, GENERAL_REGISTERS);
    scrub();
    spin_with_general_registers(masked, &ready_count);
    return arg;
}

int main(void)
{
    return lose_marker_beside(spin);
}
