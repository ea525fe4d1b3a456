#include <string.h>

char *volatile plugin_text;

void plugin_lose(void);

void plugin_lose(void)
{
    plugin_text = strdup("from inside the C library");
    plugin_text = NULL;
}
