/* Loses a block with a child between checks, as each test of a suite might; and at last another. */
#include "scenario.h"

#include <leakscan.h>

static NOINLINE void known_leak(void)
{
    put(block(40), 50);
    NO_TAIL();
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        start(hold_and_park, NULL);
        await_ready(1);
    }
    for (size_t i = 0; i < opaque(5); i++) {
        known_leak();
        scrub();
        CHECK(leakscan_check_new() == 0);
    }
    lose_marker();
    scrub();
    return leakscan_check_new() != 1;
}
