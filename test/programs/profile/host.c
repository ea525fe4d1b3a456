/* Saves snapshots around one more instance of the plugin in argv[1], and after unloading it. */
#include <dlfcn.h>
#include <leakscan.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    void *plugin = dlopen(argv[argc - 1], RTLD_NOW);
    if (!plugin)
        return 1;
    void *(*create)(void) = (void *(*)(void))dlsym(plugin, "plugin_create");
    void (*destroy)(void *) = (void (*)(void *))dlsym(plugin, "plugin_destroy");

    void *first = create();
    int failed = leakscan_save("before.json");
    void *second = create();
    failed |= leakscan_save("after.json");

    destroy(second);
    destroy(first);
    dlclose(plugin);
    return failed | leakscan_save("unloaded.json");
}
