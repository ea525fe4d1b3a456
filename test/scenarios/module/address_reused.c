// Two modules, alike but for their names and frame sizes, are loaded in turn at one address.
// Each one's leaks keep its own names and a whole stack.
// expect: direct=212/4 indirect=0/0
// frames: lose first_allocate plugin_run call_in visit main
// frames: lose other_allocate plugin_run call_in visit main
#include "scenario.h"

static NOINLINE void visit(const char *path)
{
    void *module = load(path, RTLD_NOW);
    call_in(module, "plugin_run");
    CHECK(dlclose(module) == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    for (size_t turn = 0; turn < opaque(4); turn++)
        visit(argv[1 + turn % 2]);
    return finish();
}
