/* Loses 5 bytes from strdup, 40 from a realloc of NULL, 300 from a realloc of a block, and whatever
 * a plugin does that is then unloaded. */
#include "scenario.h"

static NOINLINE void grow(void *old, size_t size)
{
    USE(realloc(old, size));
}

int main(int argc, char **argv)
{
    USE(strdup(&"text"[opaque(0)]));
    grow(NULL, 40);
    grow(block(10), 300);
    if (argc > 1) {
        void *plugin = load(argv[1], RTLD_NOW);
        call_in(plugin, "work");
        CHECK(dlclose(plugin) == 0);
    }
    return finish();
}
