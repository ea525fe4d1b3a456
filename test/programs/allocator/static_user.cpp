/* For linking with jemalloc's archive. Libraries and threads use the same heap as the program. */
#include <jemalloc/jemalloc.h>

#include <string>

#include "scenario.h"

extern "C" {
static NOINLINE void lose_copy(void)
{
    USE(strdup("0123456789"));
}

static NOINLINE void lose_large(void)
{
    lose(1 << 20);
    NO_TAIL();
}

static NOINLINE void lose_new(void)
{
    USE(new long[5]);
}
}

static std::string *volatile kept;

int main()
{
    char *copy = strdup("from the C library");
    CHECK(sallocx(copy, 0) == nallocx(19, 0) && malloc_usable_size(copy) == nallocx(19, 0));
    free(copy);
    delete new std::string(100, 'x');
    kept = new std::string(200, 'x');
    lose_copy();
    lose_large();
    lose_new();
    return lose_marker_beside(hold_and_park);
}
