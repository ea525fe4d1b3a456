// A block is shrunk and grown again, most likely in place. The pointer that was cut off is not
// brought back with the added bytes.
// expect: direct=45/1 indirect=0/0
#include "scenario.h"

static void **volatile kept;

static NOINLINE void regrow(void)
{
    void *child = block(45);
    kept = block(8000);
    kept[900] = child;
    kept = realloc(kept, 160);
    kept = realloc(kept, 8000);
    CHECK(kept != NULL);
}

int main(void)
{
    regrow();
    return finish();
}
