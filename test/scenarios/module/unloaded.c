// A module loses one block, keeps another in a global and is then unloaded. Both are
// leaks, and the module's function names are still wanted.
// expect: direct=106/2 indirect=0/0
// frames: plugin_allocate plugin_run call_in main
#include "scenario.h"

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    void *module = load(argv[1], RTLD_NOW);
    call_in(module, "plugin_run");
    CHECK(dlclose(module) == 0);
    CHECK(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) == NULL);
    return finish();
}
