// An alternate signal stack from malloc is installed and idle. Only the kernel knows
// its address, yet it is in use and the program can ask for it back.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static NOINLINE void install(void)
{
    stack_t alt = {.ss_sp = block(65536), .ss_size = 65536}, seen;
    CHECK(sigaltstack(&alt, NULL) == 0);
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == alt.ss_sp);
}

int main(void)
{
    install();
    lose_marker();
    return finish();
}
