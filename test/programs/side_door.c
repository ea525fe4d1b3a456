/* Frees a block by a name of jemalloc's own. */
#include <stdlib.h>

void sdallocx(void *block, size_t size, int flags);

int main(void)
{
    sdallocx(malloc(32), 32, 0);
    return 0;
}
