// After a change of user there is no page map. A guard region in a block and in a mapping, a file
// that has shrunk under its mapping and a sparse shared mapping are still read with care.
// expect: direct=77/1 indirect=0/0
// needs: api hooks
#include "scenario.h"
#include <leakscan.h>
#include <sys/stat.h>

enum { GUARD_INSTALL = 102, SPARSE = 256 << 20 };

static char *volatile kept;

static void guard_first_page(char *memory)
{
    CHECK(madvise(memory, (size_t)getpagesize(), GUARD_INSTALL) == 0 || errno == EINVAL);
    put((void **)(memory + PAGES), 300);
}

int main(void)
{
    int file = scratch_file(4L * PAGES), shared = memfd_create("sparse", 0);
    void **shrunk = mmap(NULL, 4L * PAGES, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    CHECK(shrunk != MAP_FAILED && ftruncate(file, PAGES) == 0 && ftruncate(shared, SPARSE) == 0);
    put(shrunk, 300);
    put(mmap(NULL, SPARSE, PROT_READ | PROT_WRITE, MAP_SHARED, shared, 0), 300);
    guard_first_page(kept = aligned_alloc(PAGES, PAGES + 64));
    guard_first_page(map_pages(2L * PAGES));
    CHECK(getuid() != 0 || setuid(65534) == 0);
    start(hold_and_park, NULL);
    await_ready(1);
    scrub();
    CHECK(leakscan_check_now() == 0);
    struct stat status;
    CHECK(fstat(shared, &status) == 0 && status.st_blocks * 512 <= 2 << 20);
    lose_marker();
    return finish();
}
