// The only pointer to a block lies in memory from memfd_secret, which no file backs.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

int main(void)
{
    int fd = (int)syscall(447 /* memfd_secret */, 0);
    void **vault = map_pages(4096);
    if (fd >= 0) {
        CHECK(ftruncate(fd, 4096) == 0);
        vault = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        CHECK(vault != MAP_FAILED);
    }
    put(vault, 300);
    lose_marker();
    return finish();
}
