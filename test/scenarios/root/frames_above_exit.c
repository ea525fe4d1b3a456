// exit is called while a caller still holds one block in its frame and others only
// in registers that calls must preserve.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static uintptr_t masked[SAVED_REGISTERS];

int main(void)
{
    void *volatile held;
    put(&held, 800);
    disguise_each(masked, SAVED_REGISTERS);
    lose_marker();
    (void)finish();
    exit_with_saved_registers(masked);
    USE(held);
    return 1;
}
