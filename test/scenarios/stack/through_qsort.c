// The leak is made in a callback, below the C library's own frames.
// expect: direct=45/1 indirect=0/0
// frames: compare sort_numbers main
#include "scenario.h"

static int calls;

static int compare(const void *a, const void *b)
{
    if (++calls == 20)
        lose(45);
    return *(const int *)a - *(const int *)b;
}

static NOINLINE void sort_numbers(void)
{
    int numbers[64];
    for (int i = 0; i < 64; i++)
        numbers[i] = i * 37 % 64;
    qsort(numbers, 64, sizeof *numbers, compare);
    CHECK(numbers[63] == 63);
}

int main(void)
{
    sort_numbers();
    return finish();
}
