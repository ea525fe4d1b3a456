// An untouched huge block costs no memory, and what was written into it hides nothing once the
// allocator hands its pages out again.
// expect: direct=100/1 indirect=0/0
// needs: clearing
#include "scenario.h"

enum { HUGE_SIZE = 1 << 30, PART = 32 << 10, PARTS = 64 };

static void *volatile parts[PARTS];

static long resident_kib(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtol(strchr(line, ' '), NULL, 10) * (sysconf(_SC_PAGESIZE) >> 10);
}

static NOINLINE void use_and_free(void)
{
    uintptr_t masked = disguised(100);
    long before = resident_kib();
    void *volatile *huge = malloc(HUGE_SIZE);
    CHECK(huge && resident_kib() - before < 12 << 10);
    for (size_t i = 0; i < (size_t)PART * PARTS / sizeof *huge; i++)
        huge[i] = (void *)~masked;
    free((void *)huge);
}

int main(void)
{
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    use_and_free();
    for (size_t i = 0; i < PARTS; i++)
        parts[i] = malloc(PART);
    return finish();
}
