// Of two children that allocate alike, the second leaks.
#include "scenario.h"

static void *volatile reply;
static int is_hasty;

static void serve(void)
{
    put(&reply, 80);
    if (!is_hasty)
        free(reply);
    reply = NULL; // <- overwritten
    scrub();
}

int main(void)
{
    for (is_hasty = 0; is_hasty < 2; is_hasty++)
        status_of_child(serve);
    return finish();
}
