/* Thread-local storage that the loader allocates on first use. */
#include <stdlib.h>

__thread void *plugin_slot;

void fill_slot(void)
{
    plugin_slot = malloc(204);
}
