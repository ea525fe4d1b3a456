// A plugin's variable goes with the plugin.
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
    unload(plugin);
    return finish();
}
