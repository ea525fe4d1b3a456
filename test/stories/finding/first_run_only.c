// The leak does not come back in a second run. It is still reported, and nothing is made up.
// event: unexplained
#include "scenario.h"

int main(int argc, char **argv)
{
    CHECK(argc == 1);
    char marker[4096];
    snprintf(marker, sizeof marker, "%s.has-run", argv[0]);
    void *volatile held;
    put(&held, 90);
    if (open(marker, O_CREAT | O_EXCL | O_WRONLY, 0600) < 0)
        free(held);
    held = NULL;
    return finish();
}
