/* A library of the user's for a system program to load. */
#include <stdlib.h>

static void *volatile sink;

void lose_some(void)
{
    for (int i = 0; i < 20; i++)
        sink = malloc(1000);
    sink = NULL;
}
