// Children that share the parent's memory until they exec, or fail to, leave its records and
// its exit check alone.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <spawn.h>

static void *volatile kept;

int main(void)
{
    char *arguments[] = {"true", NULL}, *environment[] = {NULL};
    int status;
    pid_t child;
    put(&kept, 200);
    lose_marker();
    scrub();
    CHECK(posix_spawn(&child, "/bin/true", NULL, NULL, arguments, environment) == 0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    if (posix_spawn(&child, "./absent", NULL, NULL, arguments, environment) == 0)
        CHECK(waitpid(child, &status, 0) == child && status != 0);
    return finish();
}
