// Three requests for no bytes give distinct blocks. One is kept; two are lost and
// count as blocks but add no bytes.
// expect: direct=77/3 indirect=0/0
#include "scenario.h"

static void *volatile kept;

static NOINLINE void request(void)
{
    kept = malloc(opaque(0));
    void *volatile a = malloc(opaque(0)), *volatile b = calloc(opaque(0), 8);
    CHECK(kept && a && b && a != b && a != kept && b != kept);
}

int main(void)
{
    request();
    lose_marker();
    return finish();
}
