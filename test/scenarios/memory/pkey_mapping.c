// A mapping is locked with a protection key, as a store of secrets is between uses. It holds the
// only pointer to a block. The key binds only the thread's own register, so the page can be read.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

int main(void)
{
    int key = pkey_alloc(0, 0);
    void **vault = map_pages(4096);
    put(vault, 300);
    if (key >= 0) {
        CHECK(pkey_mprotect(vault, 4096, PROT_READ | PROT_WRITE, key) == 0);
        CHECK(pkey_set(key, PKEY_DISABLE_ACCESS) == 0);
    }
    lose_marker();
    return finish();
}
