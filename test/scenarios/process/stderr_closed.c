// An exit routine closes the standard streams, as many command-line tools do. The
// report still belongs on the standard error that the program started with.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void close_streams(void)
{
    fclose(stdout);
    fclose(stderr);
}

int main(void)
{
    lose_marker();
    scrub();
    CHECK(atexit(close_streams) == 0);
    return finish();
}
