/* A plugin whose instances cost 2,256 bytes each, and which forgets to free their names. */
#include <stdlib.h>

struct instance {
    char *name;
    float *channels[4];
    char settings[128];
};

struct instance *plugin_create(void)
{
    struct instance *instance = calloc(1, sizeof *instance);
    instance->name = malloc(40);
    for (int i = 0; i < 4; i++)
        instance->channels[i] = malloc(512);
    return instance;
}

void plugin_destroy(struct instance *instance)
{
    for (int i = 0; i < 4; i++)
        free(instance->channels[i]);
    free(instance);
}
