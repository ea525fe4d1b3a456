// Heap strings are stored only in the argument and environment vectors that the
// kernel placed above the first frame of the main stack.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static NOINLINE void replace(char **argv)
{
    argv[0] = strdup(argv[0]);
    CHECK(argv[0] != NULL);
    if (environ[0])
        CHECK(putenv(strdup(environ[0])) == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc > 0);
    replace(argv);
    lose_marker();
    return finish();
}
