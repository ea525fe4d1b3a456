// A function takes over a block, and its error path returns without freeing it. It is not on the
// allocation stack.
// event: out of scope|last used in read_header
#include "scenario.h"

static NOINLINE int is_valid(const char *text)
{
    return text[0] == '#';
}

static NOINLINE int read_header(char *line)
{
    if (!is_valid(line))
        return -1;
    free(line);
    return 0;
}

int main(void)
{
    read_header(strdup("# good")), read_header(strdup("bad")), read_header(strdup("# good again"));
    return finish();
}
