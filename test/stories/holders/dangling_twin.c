// A variable still points to an earlier block at the same address. It never held this one.
#include "scenario.h"

static void *volatile scratch, *volatile name;

static NOINLINE void use_scratch(void)
{
    put(&scratch, 50), free(scratch);
}
static NOINLINE void reset_scratch(void)
{
    scratch = NULL;
}

static NOINLINE void drop_name(void)
{
    name = NULL; // <- overwritten
}

int main(void)
{
    use_scratch();
    put(&name, 50);
    drop_name();
    reset_scratch();
    return finish();
}
