// Blocks kept only in a loaded module's globals and lazily allocated thread-local
// storage, in the main thread and a running one.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *worker(void *module)
{
    call_in(module, "plugin_keep");
    park();
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    void *module = load(argv[1], RTLD_NOW);
    call_in(module, "plugin_keep");
    start(worker, module);
    await_ready(1);
    lose_marker();
    return finish();
}
