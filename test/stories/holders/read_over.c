// The kernel overwrites the pointer, which no watchpoint sees.
#include "scenario.h"

static struct {
    long version;
    void *volatile cache;
} state;

static NOINLINE void restore(void)
{
    int file = open("/dev/zero", O_RDONLY);
    CHECK(read(file, &state, sizeof state) == sizeof state); // <- overwritten
}

int main(void)
{
    put(&state.cache, 70);
    restore();
    return finish();
}
