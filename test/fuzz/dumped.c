/* Leaves a small heap with every state of chunk in it, and stops for its core to be taken. */
#include <signal.h>
#include <stdlib.h>

static void *volatile blocks[40];

int main(void)
{
    for (size_t i = 0; i < 40; i++)
        blocks[i] = calloc(1, i < 30 ? 40 : 1100);
    for (size_t i = 0; i < 40; i += 3) {
        free(blocks[i]);
        blocks[i] = blocks[i / 2] = NULL;
    }
    return raise(SIGTRAP);
}
