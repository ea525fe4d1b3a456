// Blocks are kept in anonymous mappings, one of which mremap has grown. A third
// mapping is unmapped, and the block it knew is lost.
// expect: direct=45/1 indirect=0/0
#include "scenario.h"

int main(void)
{
    void **plain = map_pages(8192), **grown = map_pages(4096), **gone = map_pages(4096);
    put(&plain[1023], 100);
    put(&grown[0], 200);
    grown = mremap(grown, 4096, 1 << 20, MREMAP_MAYMOVE);
    CHECK(grown != MAP_FAILED);
    put(&grown[100000], 400);
    put(&gone[5], 45);
    CHECK(munmap(gone, 4096) == 0);
    return finish();
}
