// The program break cannot move, so glibc maps its first heap piece by piece. A pointer in a freed
// block there, pages away from any live one, hides no leak.
// expect: direct=77/1 indirect=0/0
// needs: glibc-malloc
#include "scenario.h"

enum { TABLES = 40, WORDS = 10000 };

static void *volatile tables[TABLES];

int main(void)
{
    void *wall = (char *)(((uintptr_t)sbrk(0) + PAGES - 1) & -(uintptr_t)PAGES);
    skip_unless(mmap(wall, PAGES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
                     0) == wall);
    for (size_t i = 0; i < TABLES; i++)
        put(&tables[i], WORDS * sizeof(void *));
    put((void **)tables[TABLES / 2] + WORDS / 2, 77);
    for (size_t i = 0; i < TABLES; i++) {
        free(tables[i]);
        tables[i] = NULL;
    }
    return finish();
}
