// A page of shared memory that was written is later made a guard with MADV_GUARD_INSTALL (6.15).
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

int main(void)
{
    char *p = mmap(NULL, 65536, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(p != MAP_FAILED);
    memset(p, 1, 65536);
    CHECK(madvise(p + 4096, 4096, 102 /* MADV_GUARD_INSTALL */) == 0 || errno == EINVAL);
    put((void **)(p + 8192), 300);
    lose_marker();
    return finish();
}
