// A C program twice loads a plugin with a C++ library of its own, in which a new fails. The second
// copy lies elsewhere.
// expect: direct=77/1 indirect=0/0
// needs: glibc-malloc
#include "scenario.h"

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    for (int i = 0; i < 2; i++) {
        void *module = load(argv[1], RTLD_NOW);
        Dl_info place;
        CHECK(dladdr(dlsym(module, "plugin_run"), &place));
        call_in(module, "plugin_run");
        CHECK(dlclose(module) == 0);
        CHECK(mmap(place.dli_fbase, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
              place.dli_fbase);
    }
    lose_marker();
    return finish();
}
