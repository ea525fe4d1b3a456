// A written page of a private file mapping keeps a block. An address that only stands in the
// file, on a page that was read but never written, does not.
// expect: direct=45/1 indirect=0/0
#include "scenario.h"

static NOINLINE void map_file(void)
{
    int fd = scratch_file(2 * PAGES);
    void *lost = block(45);
    CHECK(pwrite(fd, &lost, sizeof lost, PAGES) == sizeof lost);
    void **region = mmap(NULL, 2 * PAGES, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    CHECK(region != MAP_FAILED && region[PAGES / sizeof *region] == lost);
    put(&region[3], 200);
}

int main(void)
{
    map_file();
    return finish();
}
