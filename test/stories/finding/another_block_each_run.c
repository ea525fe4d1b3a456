// Which blocks leak depends on the process's id, so the first run's own may be freed next time.
#include "scenario.h"

static void *volatile packet;

static NOINLINE void drop(void)
{
    packet = NULL; // <- overwritten
}

int main(void)
{
    for (int i = 0; i < 31; i++) {
        put(&packet, 80);
        if (i == getpid() % 31)
            drop();
        free(packet);
        packet = NULL;
    }
    return finish();
}
