// Destructors of the program and of a loaded module each free a block whose address
// was stored disguised, and the module's drops another. The check comes after both.
// expect: direct=106/2 indirect=0/0
#include "scenario.h"

static uintptr_t masked;

__attribute__((constructor)) static void set_up(void)
{
    masked = disguised(200);
    lose(61);
    scrub();
}

static NOINLINE void release(void)
{
    free((void *)~masked);
}

__attribute__((destructor)) static void tear_down(void)
{
    release();
    scrub();
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    load(argv[1], RTLD_NOW);
    return finish();
}
