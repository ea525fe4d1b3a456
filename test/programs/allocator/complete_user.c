/* Loses one string of 5 bytes, and frees a block with its size. */
#include "scenario.h"

void free_sized(void *block, size_t size);

static NOINLINE void work(void)
{
    free_sized(block(40), 40);
    USE(strdup("lost"));
}

int main(void)
{
    work();
    return finish();
}
