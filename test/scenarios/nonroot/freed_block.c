// The only pointers to three blocks lie in freed blocks of different sizes, whose
// addresses are still stored in globals.
// expect: direct=135/3 indirect=0/0
#include "scenario.h"

static void **volatile owners[3];

static NOINLINE void free_owners(void)
{
    static const size_t sizes[3] = {96, 2000, 60000};
    for (int i = 0; i < 3; i++) {
        owners[i] = block(sizes[i]);
        put(&owners[i][8], 45);
    }
    for (int i = 0; i < 3; i++)
        free(owners[i]);
}

int main(void)
{
    free_owners();
    return finish();
}
