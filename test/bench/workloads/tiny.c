// The least that a clean program does.
#include "workload.h"

int main(void)
{
    void *block = malloc(32);
    USE(block);
    free(block);
    return 0;
}
