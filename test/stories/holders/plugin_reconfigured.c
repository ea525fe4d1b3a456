// The loss is in a plugin that is gone by the time of the report.
// event: overwritten in configure
#include "scenario.h"

int main(int argc, char **argv)
{
    void *plugin = load(argv[argc - 1], RTLD_LAZY);
    call_in(plugin, "configure");
    call_in(plugin, "configure");
    call_in(plugin, "shut_down");
    dlclose(plugin);
    return finish();
}
