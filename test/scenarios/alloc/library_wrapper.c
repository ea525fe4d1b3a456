// A library wraps malloc but not malloc_usable_size. What the program writes past the size that
// it asked for survives a realloc all the same.
// expect: direct=77/1 indirect=0/0
// needs: glibc-malloc
#include "scenario.h"

long wrapped_calls(void);

int main(void)
{
    char *text = block(9);
    size_t room = malloc_usable_size(text);
    memset(text, 7, room);
    text = realloc(text, 300);
    CHECK(wrapped_calls() > 0 && room > 9 && filled(text, 7, room));
    free(text);
    lose_marker();
    return finish();
}
