// The copy lies in the frame of the caller, which goes on long after the owner has returned.
// event: out of scope in parse_key
#include "scenario.h"

static NOINLINE int is_known(const char *key)
{
    return *key == '#';
}
static NOINLINE void pause_briefly(void)
{
    NO_TAIL();
}

static inline int parse_key(void)
{
    char *key = block(30);
    if (!is_known(key))
        return -1;
    free(key);
    return 0;
}

static NOINLINE int parse_object(void)
{
    int result = parse_key();
    for (int round = 0; round < 3; round++)
        pause_briefly();
    return result;
}

int main(void)
{
    parse_object();
    return finish();
}
