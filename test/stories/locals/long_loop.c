// The frame runs far too long to be stepped through, so its last call must do.
#include "scenario.h"

static NOINLINE void complain(void)
{
    NO_TAIL();
}

static NOINLINE int count_lines(void)
{
    char *buffer = block(4096);
    for (int line = 0; line < 200000; line++) {
        free(block(32));
        if (opaque(line) == 150000) {
            complain(); // <- out of scope
            return -1;
        }
    }
    free(buffer);
    return 0;
}

int main(void)
{
    count_lines();
    return finish();
}
