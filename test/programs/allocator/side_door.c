/* Frees a block by a name of mimalloc's own. */
#include <stdlib.h>

void mi_free(void *block);

int main(void)
{
    mi_free(malloc(32));
    return 0;
}
