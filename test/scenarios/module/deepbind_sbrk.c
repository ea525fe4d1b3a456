// A module loaded with RTLD_DEEPBIND takes memory with sbrk, and keeps the only pointer to a block
// there.
// expect: direct=77/1 indirect=0/0
// needs: glibc-malloc
#include "scenario.h"

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    call_in(load(argv[1], RTLD_NOW | RTLD_DEEPBIND), "plugin_keep");
    lose_marker();
    return finish();
}
