// asprintf resizes a working buffer several times; only its final result is lost.
// expect: direct=1003/1 indirect=0/0
// frames: lose_text main
#include "scenario.h"

static NOINLINE void lose_text(void)
{
    char *text;
    CHECK(asprintf(&text, "%d", 12345) == 5);
    free(text);
    CHECK(asprintf(&text, "<%1000d>", 1) == 1002);
}

int main(void)
{
    lose_text();
    return finish();
}
