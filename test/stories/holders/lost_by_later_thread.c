// The pointer is lost by a thread that did not exist when the block was made.
// event: overwritten in reload_settings
#include "scenario.h"

static void *volatile settings;

static NOINLINE void load_settings(void)
{
    put(&settings, 256);
    NO_TAIL();
}
static NOINLINE void *reload_settings(void *unused)
{
    settings = NULL;
    return unused;
}

int main(void)
{
    load_settings();
    pthread_join(start(reload_settings, NULL), NULL);
    return finish();
}
