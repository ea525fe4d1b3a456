#include <stdlib.h>

static void *volatile settings;

void configure(void)
{
    settings = calloc(1, 120);
}
void shut_down(void)
{
    free(settings);
}
