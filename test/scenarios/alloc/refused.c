// Requests that are too large or whose size overflows return null with ENOMEM, a bad
// alignment gives EINVAL, and the program carries on.
// expect: direct=77/1 indirect=0/0
// needs: glibc-malloc
#include "scenario.h"

static NOINLINE int refused(void *p)
{
    int was = errno;
    errno = 0;
    return p == NULL && was == ENOMEM;
}

int main(void)
{
    void *out = NULL;
    errno = 0;
    CHECK(refused(malloc(opaque((size_t)1 << 60))));
    CHECK(refused(malloc(opaque(SIZE_MAX - 4))));
    CHECK(refused(calloc(opaque(SIZE_MAX / 2 + 2), 2)));
    CHECK(posix_memalign(&out, opaque(24), 100) == EINVAL && out == NULL);
    lose_marker();
    return finish();
}
