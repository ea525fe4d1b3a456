/* Calls work() in each plugin that is named, or else in a library, and then loses the marker. */
#include "scenario.h"

#ifndef LOAD
#define LOAD(path) load(path, RTLD_LAZY)
#endif

int work(void) __attribute__((weak));

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        CHECK(((int (*)(void))dlsym(LOAD(argv[i]), "work"))() == 0);
    CHECK(argc > 1 || work() == 0);
    lose_marker();
    return finish();
}
