// An ordinary user's shared memory has lost its name, and was mapped anew when it grew. So the only
// pointer to a block is in a page that the process has not touched at its present address.
// expect: direct=77/1 indirect=0/0
// needs: hooks
#include "scenario.h"

enum { SIZE = 4 << 20 };

static NOINLINE void *map_object(int fd, size_t size)
{
    CHECK(ftruncate(fd, size) == 0);
    void *p = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    CHECK(p != MAP_FAILED);
    return p;
}

int main(void)
{
    CHECK(getuid() != 0 || setuid(65534) == 0);
    char name[] = "/dev/shm/scenario-XXXXXX";
    int fd = mkstemp(name);
    skip_unless(fd >= 0);
    CHECK(unlink(name) == 0);
    void *first = map_object(fd, SIZE);
    put(first, 200);
    CHECK(munmap(first, SIZE) == 0);
    USE(map_object(fd, 2 * SIZE));
    lose_marker();
    return finish();
}
