// A leak three calls deep in optimised code without frame pointers, beside one of the
// same size from another caller.
// expect: direct=250/2 indirect=0/0
// frames: make_record parse_entry load_table main
#include "scenario.h"

static NOINLINE void make_record(void)
{
    void *p = malloc(125);
    USE(p);
}

static NOINLINE void parse_entry(void)
{
    volatile char *line = __builtin_alloca(opaque(300));
    line[0] = 0;
    make_record();
    USE(line);
}

static NOINLINE void load_table(void)
{
    parse_entry();
    NO_TAIL();
}

int main(void)
{
    make_record();
    load_table();
    return finish();
}
