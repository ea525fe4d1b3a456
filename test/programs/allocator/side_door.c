/* Frees a block by a name of mimalloc's that has no hook. */
#include <stdlib.h>

void mi_cfree(void *block);

int main(void)
{
    mi_cfree(malloc(32));
    return 0;
}
