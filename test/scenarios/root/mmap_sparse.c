// A 16 GiB anonymous mapping has a single touched page, which holds a block. Reading
// the untouched rest would take far too long.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

int main(void)
{
    size_t size = (size_t)16 << 30;
    void **region = map_pages(size);
    put(&region[size / sizeof *region / 4 * 3], 200);
    lose_marker();
    return finish();
}
