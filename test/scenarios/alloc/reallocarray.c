// reallocarray counts as count times size. One that overflows is refused and leaves the block
// and its child as they were.
// expect: direct=840/1 indirect=45/1
// frames: lose_array main
#include "scenario.h"

static NOINLINE void lose_array(void)
{
    void **array = reallocarray(NULL, 3, 8);
    CHECK(array != NULL);
    put(&array[2], 45);
    array = reallocarray(array, 35, 24);
    CHECK(array != NULL);
    errno = 0;
    CHECK(reallocarray(array, opaque(SIZE_MAX / 2 + 2), 2) == NULL && errno == ENOMEM);
}

int main(void)
{
    lose_array();
    return finish();
}
