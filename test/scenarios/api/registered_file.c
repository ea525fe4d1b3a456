// The page that holds a block has gone back to a shared file, which is registered beyond its end.
// expect: direct=77/1 indirect=0/0
// needs: api
#include "scenario.h"
#include <leakscan.h>

int main(void)
{
    int fd = scratch_file(PAGES);
    void **pages = mmap(NULL, 2UL * PAGES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    CHECK(pages != MAP_FAILED);
    leakscan_add_root(pages, 2UL * PAGES);
    put(&pages[1000], 200);
    CHECK(msync(pages, PAGES, MS_SYNC) == 0 && madvise(pages, PAGES, MADV_DONTNEED) == 0);
    CHECK(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) == 0);
    lose_marker();
    return finish();
}
