// A C program loads C++ code whose threads throw, exit and are cancelled. Their destructors must
// run, which they do not if another unwinder takes the place of the compiler's.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    call_in(load(argv[1], RTLD_NOW), "plugin_run");
    lose_marker();
    return finish();
}
