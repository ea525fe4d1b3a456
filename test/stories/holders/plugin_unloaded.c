// A plugin's variable goes with the plugin, after too many system calls to trace at first.
#include "scenario.h"

static NOINLINE void unload(void *plugin)
{
    dlclose(plugin); // <- holder freed
    NO_TAIL();
}

int main(int argc, char **argv)
{
    void *plugin = load(argv[argc - 1], RTLD_NOW);
    call_in(plugin, "configure");
    for (int call = 0; call < 1000; call++)
        getppid();
    unload(plugin);
    return finish();
}
