// A spinning thread holds blocks only in vector registers: in every lane of one, and in
// the further lanes that the processor has.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static uintptr_t masked[4];

static void *spin(void *arg)
{
    disguise_each(masked, vector_lanes());
    scrub();
    spin_with_vector_registers(masked, &ready_count);
    return arg;
}

int main(void)
{
    return lose_marker_beside(spin);
}
