// A module loaded with RTLD_DEEPBIND binds straight to the C library's free and
// releases a block that the program allocated. That block is not a leak.
// expect: direct=77/1 indirect=0/0
// needs: glibc-malloc
#include "scenario.h"

static NOINLINE void hand_over(void *module)
{
    void (*consume)(void *) = (void (*)(void *))dlsym(module, "plugin_consume");
    CHECK(consume != NULL);
    consume(block(600));
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    hand_over(load(argv[1], RTLD_NOW | RTLD_DEEPBIND));
    lose_marker();
    return finish();
}
