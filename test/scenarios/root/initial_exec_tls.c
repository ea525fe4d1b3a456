// A module that is loaded late has its thread-local variable in the static reserve, also in a
// thread that was already running.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *volatile module;

static void *worker(void *arg)
{
    await_ready(1);
    call_in(module, "plugin_keep");
    park();
    return arg;
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    start(worker, NULL);
    module = load(argv[1], RTLD_NOW);
    call_in(module, "plugin_keep");
    announce();
    await_ready(2);
    lose_marker();
    return finish();
}
