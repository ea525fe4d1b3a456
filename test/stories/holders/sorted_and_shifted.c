// qsort and memmove carry the pointer about. Only the last shift drops it.
#include "scenario.h"

enum { COUNT = 40 };
static char *names[COUNT];

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char **)a, *(char **)b);
}

static NOINLINE void fill(void)
{
    for (int i = 0; i < COUNT; i++)
        CHECK(asprintf(&names[i], "name %02d", i * 7 % COUNT) > 0);
}

static NOINLINE void remove_first(int count, int frees)
{
    if (frees)
        free(names[0]);
    memmove(names, names + 1, (count - 1) * sizeof *names); // <- overwritten
    names[count - 1] = NULL;
}

int main(void)
{
    fill();
    qsort(names, COUNT, sizeof *names, by_name);
    for (int count = COUNT; count; count--)
        remove_first(count, count != 20);
    return finish();
}
