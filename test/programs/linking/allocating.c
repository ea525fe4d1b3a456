/* A plugin that allocates a few blocks, and frees them unless LEAKS is defined. */
#include <stdlib.h>

int work(void)
{
    for (int i = 0; i < 9; i++) {
        void *volatile block = malloc(1000);
#ifndef LEAKS
        free(block);
#endif
        block = NULL;
    }
    return 0;
}
